//go:build unix

package test

import (
	"crypto/x509"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"

	"go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/mehler-mc/mehler/internal/store/etcdstore"
	"github.com/mehler-mc/mehler/internal/testbed"
)

func second[T any](_ T, err error) error { return err }

func TestStandbyOnEtcdWithTLSAndAPassword(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	tls, err := transport.SelfCert(zap.NewNop(), b.Path("tls"), []string{"127.0.0.1:0"}, 1, x509.ExtKeyUsageClientAuth)
	b.Must(err)
	_, url := b.Etcd(1, "https", fmt.Sprintf("client-transport-security: {cert-file: %s, key-file: %s, trusted-ca-file: %[1]s, client-cert-auth: true}", tls.CertFile, tls.KeyFile))
	config, err := etcdstore.Remote{Endpoints: []string{url}, CAFile: tls.CertFile, CertFile: tls.CertFile, KeyFile: tls.KeyFile}.Config()
	b.Must(err)
	admin, err := clientv3.New(config)
	b.Must(err)
	defer admin.Close()
	// The user may touch nothing outside the prefix.
	ctx := t.Context()
	b.Must(errors.Join(
		second(admin.UserAdd(ctx, "root", "root's")), second(admin.UserGrantRole(ctx, "root", "root")),
		second(admin.UserAdd(ctx, "mehler", "sesame")), second(admin.RoleAdd(ctx, "mehler")), second(admin.UserGrantRole(ctx, "mehler", "mehler")),
		second(admin.RoleGrantPermission(ctx, "mehler", "/lab/", clientv3.GetPrefixRangeEnd("/lab/"), clientv3.PermissionType(clientv3.PermReadWrite))),
		second(admin.AuthEnable(ctx)),
	))
	args := func(password string) []string {
		return []string{
			"--etcd", url, "--etcd-prefix", "/lab", "--etcd-ca", tls.CertFile, "--etcd-cert", tls.CertFile, "--etcd-key", tls.KeyFile,
			"--etcd-user", "mehler", "--etcd-password-file", b.Write(password, password+"\n"),
		}
	}
	fails(t, b.Try("mehler-coordinator", append(args("wrong"), "--listen", b.FreeAddress())...), 1, "authentication failed")

	first := b.Coordinator(args("sesame")...)
	first.UntilLogged("msg=active")
	b.Coordinator(args("sesame")...) // everything below is given only this one, the standby
	b.Worker()
	id := b.Run("mehler", "submit", slabs(b, "job", endless))
	samples := untilBeyond(b, id, 0)
	first.Signal(syscall.SIGTERM)
	fails(t, first.Wait(), 0, "")
	job := slabs(b, "job", enough(untilBeyond(b, id, samples)))
	b.Run("mehler", "cancel", id)
	sameBits(t, "after the handover", b.Mehler("submit", job, "--wait"), undisturbed(b, job))
}

// polytope writes a job whose spec takes 8 bytes for each of the entries.
func polytope(b *testbed.Bed, name string, entries int) string {
	const dim = 100
	var text strings.Builder
	source := rand.New(rand.NewPCG(1, 1))
	for i := range entries {
		fmt.Fprintf(&text, "%d%c", source.IntN(19)-9, ",\n"[i%dim/(dim-1)])
	}
	b.Write(name+".csv", text.String())
	return b.Write(name+".yaml", "set: {polytope: {a: "+name+".csv, b: 220}}\nnoise_stability: {rho: 0.9}\nstop: {samples: 500}")
}

func TestLargeInputsAndAFullStore(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	coordinator := b.Coordinator("--quota", "40MiB")
	b.Worker()
	fits := polytope(b, "fits", 1_200_000)
	want := undisturbed(b, fits)
	sameBits(t, "in many chunks", b.Mehler("submit", fits, "--wait"), want)

	fails(t, b.Try("mehler", "submit", polytope(b, "vast", 4_000_000)), 1, "quota")
	small := slabs(b, "small", "samples: 1000")
	b.Until("the store has recovered", func() bool { return b.Try("mehler", "submit", small, "--wait").Code == 0 })
	coordinator.Restart()
	sameBits(t, "after the store was full", b.Mehler("submit", fits, "--wait"), want)
}
