// Package clwe is a family of estimators.
package clwe

import "github.com/mehler-mc/mehler/internal/estimators/method"

// Methods lists the family.
var Methods = method.Family{}
