# Nothing comes in but what the policies of etcd and the coordinators allow. Only DNS leaves the namespace.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/part-of: mehler}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - podSelector: {}
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
