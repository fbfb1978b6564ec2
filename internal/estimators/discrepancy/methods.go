// Package discrepancy is a family of estimators.
package discrepancy

import "github.com/mehler-mc/mehler/internal/estimators/method"

// Methods lists the family.
var Methods = method.Family{}
