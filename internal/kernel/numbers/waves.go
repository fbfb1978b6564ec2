package numbers

// The register tile of a Gram matrix.
const (
	GramTileRows    = 3
	GramTileColumns = 4
)
