apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: worker
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}
  minReplicas: 1
  maxReplicas: 100
  metrics:
    - type: External
      external:
        metric: {name: mehler_backlog_seconds}
        # One worker for each 240 seconds of one core: two minutes' work for its two threads.
        target: {type: AverageValue, averageValue: "240"}
  behavior:
    # The backlog falls as a job nears its end, and is 0 for a moment in a failover.
    scaleDown: {stabilizationWindowSeconds: 180}
