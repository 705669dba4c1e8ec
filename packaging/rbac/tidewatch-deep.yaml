# Optional: lets Tidewatch ask PD and Prometheus. Its holder can send a GET to any Service through the API server, past
# every NetworkPolicy. Bind it in single namespaces, or add resourceNames, which must spell NAME:PORT, as in db-pd:2379.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidewatch-deep
rules:
  - apiGroups: [""]
    resources: [services/proxy]
    verbs: [get]
