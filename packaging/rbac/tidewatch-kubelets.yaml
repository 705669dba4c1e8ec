# Optional: lets Tidewatch ask the kubelets how full each mounted volume is.
#
# THIS IS NOT READ-ONLY. Whoever may get nodes/proxy can run commands in every container on every node, unseen by the
# audit log and by admission. Grant it only to those who may do that anyway. PD and Prometheus report disk use without it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidewatch-kubelets
  annotations:
    kubernetes.io/description: Not read-only. nodes/proxy lets its holder run commands in every container on every node.
rules:
  - apiGroups: [""]
    resources: [nodes/proxy]
    verbs: [get]
