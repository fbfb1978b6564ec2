# Workers hold no state, so they have no disruption budget.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  # There is no replicas field, so that applying this again does not undo `kubectl scale` or an autoscaler.
  selector:
    matchLabels: {app.kubernetes.io/name: worker}
  strategy:
    # Workers may fill the cluster, and leave no room for a surge.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 25%}
  template:
    metadata:
      labels: {app.kubernetes.io/name: worker}
    spec:
      # A worker hands back its finished blocks in a few seconds.
      terminationGracePeriodSeconds: 10
      tolerations:
        - {key: cloud.google.com/gke-spot, operator: Exists, effect: NoSchedule}
        - {key: kubernetes.azure.com/scalesetpriority, value: spot, effect: NoSchedule}
        # Replace the workers of a lost node after half a minute, not the usual five.
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
        - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
      containers:
        - name: worker
          image: mehler
          command: [mehler-worker]
          args:
            - --http-listen=:7464
            - --log-format=json
          env:
            - {name: MEHLER_COORDINATOR, value: "coordinator-0.coordinator:7463,coordinator-1.coordinator:7463"}
            - {name: MEHLER_CREDENTIALS, value: /etc/mehler/credentials.pem}
            - name: MEHLER_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            # Go would start two threads under a limit of one CPU.
            - name: MEHLER_THREADS
              valueFrom: {resourceFieldRef: {resource: limits.cpu}}
          ports:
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
            requests: {cpu: 2, memory: 2Gi}
            limits: {cpu: 2, memory: 2Gi}
          volumeMounts:
            - {name: credentials, mountPath: /etc/mehler, readOnly: true}
      volumes:
        - name: credentials
          secret: {secretName: credentials, defaultMode: 0440}
