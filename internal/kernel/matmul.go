package kernel

// Matrix is a float32 matrix stored row by row, with zero rows added to make a multiple of TileRows.
type Matrix struct {
	values  []float32
	columns int
	depths  []int // of each tile of rows: the columns from here on hold only zeros
}

// NewMatrix allocates a matrix and has fill write each row.
func NewMatrix(rows, columns int, fill func(i int, row []float32)) *Matrix {
	padded := RoundUp(rows, TileRows)
	m := &Matrix{values: make([]float32, padded*columns), columns: columns, depths: make([]int, padded/TileRows)}
	m.Refill(rows, fill)
	return m
}

// MatrixOver shares the values if they fill whole tiles of rows, and otherwise copies them.
func MatrixOver(values []float32, columns int) *Matrix {
	rows := len(values) / columns
	if rows%TileRows != 0 {
		return NewMatrix(rows, columns, func(i int, row []float32) { copy(row, values[i*columns:]) })
	}
	m := &Matrix{values: values, columns: columns, depths: make([]int, rows/TileRows)}
	m.Refill(rows, func(int, []float32) {})
	return m
}

// Refill has fill write each row again. The number of rows is the one that the matrix was made with.
func (m *Matrix) Refill(rows int, fill func(i int, row []float32)) {
	clear(m.depths)
	for i := range rows {
		row := m.Row(i)
		fill(i, row)
		depth := m.columns
		for depth > 1 && row[depth-1] == 0 {
			depth--
		}
		m.depths[i/TileRows] = max(m.depths[i/TileRows], depth)
	}
}

// Row is for reading only.
func (m *Matrix) Row(i int) []float32 { return m.values[i*m.columns : (i+1)*m.columns] }

// Columns is the length of a row.
func (m *Matrix) Columns() int { return m.columns }

// MulPanels multiplies some rows of m, starting at first, into the rows of dst, which are width long.
// The right factor is a run of panels, each a matrix of Columns rows and PanelColumns columns.
// Both first and the number of rows are multiples of TileRows.
func (m *Matrix) MulPanels(dst []float32, first int, panels []float32, width int) {
	require(width%PanelColumns == 0 && len(panels) >= width*m.columns, "the panels do not match")
	require(first%TileRows == 0 && len(dst)%(TileRows*width) == 0, "products work in whole tiles")
	for row := range len(dst) / width / TileRows {
		tile := first/TileRows + row
		a := m.values[tile*TileRows*m.columns:]
		for column := 0; column < width; column += PanelColumns {
			active.matMulTile(dst[row*TileRows*width+column:], a, panels[column*m.columns:], m.depths[tile], m.columns, width)
		}
	}
}

func matMulTileGo(c, a, b []float32, depth, aStride, cStride int) {
	for row := range TileRows {
		var sums [PanelColumns]float32
		for d, x := range a[row*aStride:][:depth] {
			for column, y := range b[d*PanelColumns:][:PanelColumns] {
				sums[column] = fma(x, y, sums[column])
			}
		}
		copy(c[row*cStride:], sums[:])
	}
}
