//go:build !purego

package kernel

func init() {
	if useAVX2 {
		activeNormals = normalKernels{words: wordsAVX2, normals: normalsAVX2}
	}
}
