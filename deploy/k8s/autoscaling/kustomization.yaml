# The base, with as many workers as the backlog calls for. It needs an adapter that serves external metrics.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: mehler
resources:
  - ../base
  - autoscaler.yaml
