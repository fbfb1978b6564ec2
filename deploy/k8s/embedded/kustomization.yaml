# One coordinator, with its own etcd on one volume. Jobs wait while it restarts.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
patches:
  - path: coordinator.yaml
  - target: {name: etcd}
    patch: |
      $patch: delete
      kind: Any
      metadata: {name: etcd}
  - target: {kind: Deployment, name: worker}
    patch: |
      kind: Deployment
      metadata: {name: worker}
      spec:
        template:
          spec:
            containers:
              - name: worker
                env: [{name: MEHLER_COORDINATOR, value: "coordinator-0.coordinator:7463"}]
