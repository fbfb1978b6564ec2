apiVersion: v1
kind: Service
metadata:
  name: coordinator
spec:
  # Callers find the active coordinator themselves, so each needs a name of its own.
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: coordinator}
  ports:
    - {name: grpc, port: 7463}
    - {name: http, port: 7464}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: coordinator
spec:
  serviceName: coordinator
  replicas: 2
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: coordinator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: coordinator}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7464"
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: coordinator}
      containers:
        - name: coordinator
          image: mehler
          command: [mehler-coordinator]
          args:
            - --listen=:7463
            - --advertise=$(POD_NAME).coordinator.$(POD_NAMESPACE).svc:7463
            - --http-listen=:7464
            - --log-format=json
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - {name: MEHLER_CREDENTIALS, value: /etc/mehler/credentials.pem}
            - {name: MEHLER_ETCD, value: "https://etcd-0.etcd:2379,https://etcd-1.etcd:2379,https://etcd-2.etcd:2379"}
            - {name: MEHLER_ETCD_CA, value: /etc/etcd/ca.crt}
            - {name: MEHLER_ETCD_CERT, value: /etc/etcd/tls.crt}
            - {name: MEHLER_ETCD_KEY, value: /etc/etcd/tls.key}
          ports:
            - {name: grpc, containerPort: 7463}
            - {name: http, containerPort: 7464}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 4Gi}
          volumeMounts:
            - {name: credentials, mountPath: /etc/mehler, readOnly: true}
            - {name: etcd-client, mountPath: /etc/etcd, readOnly: true}
      volumes:
        - name: credentials
          secret: {secretName: credentials, defaultMode: 0440}
        - name: etcd-client
          secret: {secretName: etcd-client, defaultMode: 0440}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: coordinator
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: coordinator}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: coordinator
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: coordinator}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: worker}
        # This is for `kubectl exec` into a standby.
        - podSelector:
            matchLabels: {app.kubernetes.io/name: coordinator}
        - namespaceSelector:
            matchLabels: {mehler-client: "true"}
      ports: [{port: 7463}]
    - from:
        - namespaceSelector:
            matchLabels: {mehler-metrics: "true"}
      ports: [{port: 7464}]
