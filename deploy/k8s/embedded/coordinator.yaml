apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: coordinator
spec:
  # A second one would have a store of its own, and be another cluster.
  replicas: 1
  template:
    spec:
      containers:
        - name: coordinator
          env:
            - {name: MEHLER_DATA_DIR, value: /var/lib/mehler/coordinator}
            - {name: MEHLER_ETCD, $patch: delete}
            - {name: MEHLER_ETCD_CA, $patch: delete}
            - {name: MEHLER_ETCD_CERT, $patch: delete}
            - {name: MEHLER_ETCD_KEY, $patch: delete}
          volumeMounts:
            - {name: data, mountPath: /var/lib/mehler}
            - {mountPath: /etc/etcd, $patch: delete}
      volumes:
        - {name: etcd-client, $patch: delete}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
