//go:build deploy

// Command etcd is etcd's own command, at the version in go.mod, so that tests can give it a manifest's arguments.
package main

import (
	"os"

	"go.etcd.io/etcd/server/v3/etcdmain"
)

func main() { etcdmain.Main(os.Args) }
