package etcdstore

import (
	"os"
	"strings"
	"time"

	"go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"

	"github.com/mehler-mc/mehler/internal/refusal"
)

// Remote says how to reach an etcd that runs apart.
type Remote struct {
	Endpoints                 []string
	CAFile, CertFile, KeyFile string
	User, PasswordFile        string
}

// Config reads the files that it names.
func (r Remote) Config() (clientv3.Config, error) {
	retry := backoff.DefaultConfig
	retry.BaseDelay, retry.MaxDelay = 100*time.Millisecond, time.Second
	config := clientv3.Config{
		Endpoints: r.Endpoints, Username: r.User, Logger: zap.NewNop(),
		DialTimeout: callTime, DialKeepAliveTime: 10 * time.Second, DialKeepAliveTimeout: 3 * time.Second,
		DialOptions: []grpc.DialOption{grpc.WithNoProxy(), grpc.WithConnectParams(grpc.ConnectParams{Backoff: retry, MinConnectTimeout: callTime})},
	}
	// etcd's client would quietly ignore a user without a password, and TLS settings with an http:// address.
	if (r.User == "") != (r.PasswordFile == "") {
		return config, refusal.New("--etcd-user and --etcd-password-file go together")
	}
	if r.PasswordFile != "" {
		password, err := os.ReadFile(r.PasswordFile)
		if config.Password = strings.TrimRight(string(password), "\r\n"); err != nil {
			return config, refusal.New("--etcd-password-file: %v", err)
		}
	}
	if r.CAFile+r.CertFile+r.KeyFile == "" {
		return config, nil
	}
	for _, endpoint := range r.Endpoints {
		if strings.HasPrefix(endpoint, "http://") {
			return config, refusal.New("--etcd: %s would not use the certificates; write https://", endpoint)
		}
	}
	var err error
	if config.TLS, err = (transport.TLSInfo{TrustedCAFile: r.CAFile, CertFile: r.CertFile, KeyFile: r.KeyFile}).ClientConfig(); err != nil {
		return config, refusal.New("etcd's certificates: %v", err)
	}
	return config, nil
}
