//go:build !amd64 || purego

package kernel

func fastest() kernels { return portable }
