//go:build !purego

package kernel

func init() {
	if useAVX2 {
		activePaths = pathKernels{
			fold:      pathFoldAVX2,
			widen:     pathWidenAVX2,
			combine:   pathCombineAVX2,
			quadratic: pathQuadraticAVX2,
			clip:      pathClipAVX2,
			breaches:  pathBreachesAVX2,
			tails:     pathTailsAVX2,
			split:     pathSplitAVX2,
			addLogs:   pathAddLogsAVX2,
			quantiles: pathQuantilesAVX2,
			exps:      pathExpsAVX2,
		}
	}
}
