package kernel

import "testing"

func TestBitsliceTwins(t *testing.T) {
	compareTwins(t, activeBitslice, portableBitslice, bitsliceTrials)
}

func (tr *trial) rows(n int) []Row {
	rows := guarded[Row](tr, n)
	for i := range rows {
		rows[i] = Row{tr.Uint64(), tr.Uint64(), tr.Uint64(), tr.Uint64()}
	}
	return rows
}

func (tr *trial) keepRows(rows []Row) {
	for _, row := range rows {
		for _, word := range row {
			tr.keep(uint32(word), uint32(word>>32))
		}
	}
}

const trialRows = 9

func (tr *trial) literals(n int) []Literal {
	literals := guarded[Literal](tr, n)
	for i := range literals {
		literals[i] = NewLiteral(tr.IntN(trialRows), tr.IntN(2) == 0)
	}
	return literals
}

func (tr *trial) terms() (literals []Literal, ends []uint32) {
	ends, total := guarded[uint32](tr, tr.IntN(6)), 0
	for i := range ends {
		total += tr.IntN(6)
		ends[i] = uint32(total)
	}
	return tr.literals(total), ends
}

var bitsliceTrials = map[string]func(k bitsliceKernels, tr *trial){
	"biasedRows": func(k bitsliceKernels, tr *trial) {
		dst, digits := tr.rows(tr.IntN(9)), tr.IntN(65)
		tr.keep(uint32(k.biasedRows(dst, tr.rows(tr.IntN(130)), tr.Uint64()<<(64-digits), digits)))
		tr.keepRows(dst)
	},
	"xorRows": func(k bitsliceKernels, tr *trial) {
		dst := tr.rows(tr.IntN(9))
		k.xorRows(dst, tr.rows(len(dst)), tr.rows(len(dst)))
		tr.keepRows(dst)
	},
	"countRows": func(k bitsliceKernels, tr *trial) {
		counts := guarded[uint64](tr, tr.IntN(9))
		for range 2 {
			tr.keep(uint32(k.countRows(counts, tr.rows(len(counts)), &tr.rows(1)[0])))
		}
		for _, count := range counts {
			tr.keep(uint32(count))
		}
	},
	"signedSums": func(k bitsliceKernels, tr *trial) {
		sums, n := tr.floats(RowBits), tr.IntN(9)
		k.signedSums((*[RowBits]float32)(sums), tr.rows(n), tr.floats(n))
		tr.keepFloats(sums)
	},
	"transpose": func(k bitsliceKernels, tr *trial) {
		rows := tr.rows(64)
		k.transpose((*[64]Row)(rows))
		tr.keepRows(rows)
	},
	"numbers": func(k bitsliceKernels, tr *trial) {
		numbers := tr.integers(RowBits, 99)
		k.numbers((*[RowBits]uint32)(numbers), tr.rows(tr.IntN(33)))
		tr.keep(numbers...)
	},
	"countPositive": func(k bitsliceKernels, tr *trial) {
		counts, rows, stride := tr.integers(PanelColumns, 99), 1+tr.IntN(9), tr.IntN(40)
		reach := (rows-1)*stride + PanelColumns
		tr.keep(k.countPositive((*[PanelColumns]uint32)(counts), (*Panel)(tr.floats(PanelColumns)), tr.floats(reach), tr.floats(reach), tr.floats(rows), stride, tr.Float32()))
		tr.keep(counts...)
	},
	"anyTerm": func(k bitsliceKernels, tr *trial) {
		dst := tr.rows(1)
		literals, ends := tr.terms()
		k.anyTerm(&dst[0], tr.rows(trialRows), literals, ends)
		tr.keepRows(dst)
	},
	"eachTerm": func(k bitsliceKernels, tr *trial) {
		literals, ends := tr.terms()
		all, allButOne := tr.rows(len(ends)), tr.rows(len(ends))
		k.eachTerm(all, allButOne, tr.rows(trialRows), literals, ends)
		tr.keepRows(all)
		tr.keepRows(allButOne)
	},
	"pivotRows": func(k bitsliceKernels, tr *trial) {
		n := tr.IntN(65)
		pivots, several, allButOne, masks := tr.rows(n), tr.rows(n), tr.rows(3*n), tr.rows(2)
		for range n { // so that some variables are settled
			allButOne[3*tr.IntN(n)+2] = FullRow
		}
		unsettled := k.pivotRows(pivots, several, tr.rows(n), tr.rows(3*n), allButOne, &masks[0], &masks[1])
		tr.keepRows(append([]Row{{unsettled}}, pivots...))
		tr.keepRows(several)
	},
	"addRows": func(k bitsliceKernels, tr *trial) {
		planes := tr.rows(1 + tr.IntN(7))
		k.addRows(planes, tr.rows(trialRows), tr.literals(tr.IntN(1<<len(planes))))
		tr.keepRows(planes)
	},
	"topDigits": func(k bitsliceKernels, tr *trial) {
		dst, offset := tr.rows(1+tr.IntN(4)), tr.rows(1+tr.IntN(9))
		starts := guarded[[Addends]uint32](tr, len(dst))
		for i := range starts {
			for j, l := range tr.literals(Addends) {
				starts[i][j] = l.word
			}
		}
		k.topDigits(dst, tr.rows(trialRows-1+len(offset)), offset, starts)
		tr.keepRows(dst)
	},
	"runGates": func(k bitsliceKernels, tr *trial) {
		rows, gates := tr.rows(trialRows), guarded[gate](tr, tr.IntN(9))
		for i := range gates {
			l := tr.literals(5)
			gates[i] = gate{l[0].word, l[1].word, l[2].word, l[3].word, l[4].word}
		}
		k.runGates(rows, gates)
		tr.keepRows(rows)
	},
}
