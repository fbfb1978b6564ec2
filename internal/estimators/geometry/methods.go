// Package geometry is a family of estimators.
package geometry

import "github.com/mehler-mc/mehler/internal/estimators/method"

// Methods lists the family.
var Methods = method.Family{}
