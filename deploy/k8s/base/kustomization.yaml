apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: mehler
labels:
  - pairs:
      app.kubernetes.io/part-of: mehler
    includeTemplates: true
resources:
  - namespace.yaml
  - etcd.yaml
  - coordinator.yaml
  - worker.yaml
  - network.yaml
patches:
  - path: restricted.yaml
    target:
      kind: StatefulSet|Deployment
