// Command gen writes one family of AVX2 kernels. The Go twins in the parent package say what each one computes.
package main

import (
	"log"
	"os"

	. "github.com/mmcloughlin/avo/build"
)

// families is filled by each family's own file.
var families = map[string][]func(){}

func main() {
	// This cannot be a flag: parsing avo's flags empties the stubs before the package is loaded.
	family := os.Getenv("FAMILY")
	if families[family] == nil {
		log.Fatalf("there is no family %q", family)
	}
	Package("github.com/mehler-mc/mehler/internal/kernel")
	ConstraintExpr("!purego")
	for _, write := range families[family] {
		write()
	}
	Generate()
}
