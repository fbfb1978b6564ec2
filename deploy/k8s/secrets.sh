#!/bin/sh
# Makes the Secrets that the manifests mount: the cluster's credentials, and etcd's certificates.
# It needs mehler, kubectl and openssl.
set -eu

verb=create
if [ "${1:-}" = --rotate ]; then
	verb=replace
	shift
fi
if [ $# -lt 1 ] || [ $# -gt 2 ] || [ "${1#-}" != "$1" ]; then
	echo "usage: $0 [--rotate] CREDENTIALS_FILE [NAMESPACE]" >&2
	exit 2
fi
credentials=$1 namespace=${2:-mehler}

existing=$(kubectl --namespace "$namespace" get secret credentials --ignore-not-found --output name)
if [ $verb = create ] && [ -n "$existing" ]; then
	echo "$0: namespace $namespace has credentials already; --rotate replaces them" >&2
	exit 2
fi
# A rotation needs a new file, which mehler insists on.
if [ $verb = replace ] || [ ! -e "$credentials" ]; then
	mehler credentials "$credentials"
fi

umask 077
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
trap 'exit 130' INT TERM
cat >"$folder/openssl.cnf" <<END
[req]
distinguished_name = name
[name]
[authority]
basicConstraints = critical, CA:TRUE
keyUsage = critical, keyCertSign
[etcd-server]
extendedKeyUsage = serverAuth, clientAuth
subjectAltName = DNS:etcd-0.etcd, DNS:etcd-1.etcd, DNS:etcd-2.etcd, DNS:localhost, IP:127.0.0.1
[etcd-client]
extendedKeyUsage = clientAuth
END

# The authority's key goes with the folder, so it signs nothing else.
(
	cd "$folder"
	for name in authority etcd-server etcd-client; do
		openssl ecparam -name prime256v1 -genkey -noout -out $name.key
	done
	openssl req -config openssl.cnf -x509 -new -sha256 -days 7300 -key authority.key -subj /CN=etcd-authority \
		-extensions authority -out authority.crt
	for name in etcd-server etcd-client; do
		openssl req -config openssl.cnf -new -key $name.key -subj /CN=$name -out $name.csr
		openssl x509 -req -sha256 -days 7300 -in $name.csr -CA authority.crt -CAkey authority.key -CAcreateserial \
			-extfile openssl.cnf -extensions $name -out $name.crt 2>log || { cat log >&2 && exit 1; }
	done
)

secret() {
	kubectl --namespace "$namespace" create secret generic "$@" --dry-run=client --output yaml >"$folder/secret.yaml"
	kubectl $verb --filename "$folder/secret.yaml"
}
cp "$credentials" "$folder/credentials.pem"
secret credentials --from-file "$folder/credentials.pem"
for name in etcd-server etcd-client; do
	secret $name --from-file "ca.crt=$folder/authority.crt" --from-file "tls.crt=$folder/$name.crt" --from-file "tls.key=$folder/$name.key"
done
