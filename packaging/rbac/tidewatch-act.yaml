# What the fixes write. Bind it together with tidewatch-read, and drop the rules of fixes that you do not want.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidewatch-act
rules:
  # declare-in-cluster, unmanage-service, enable-reclaim, set-size, restore-replicas, recover-failover
  - apiGroups: [pingcap.com]
    resources: [tidbclusters]
    verbs: [patch]
  # set-size, restore-replicas
  - apiGroups: [core.pingcap.com]
    resources: [pdgroups, schedulergroups, schedulinggroups, ticdcgroups, tidbgroups, tiflashgroups, tikvgroups,
                tiproxygroups, tsogroups]
    verbs: [patch]
  - apiGroups: [apps.kubeblocks.io]
    resources: [clusters]
    verbs: [patch]
  # set-size. The status is for the switchover before a primary restarts.
  - apiGroups: [postgresql.cnpg.io]
    resources: [clusters, clusters/status]
    verbs: [patch]
  # restore-fields patches. The update is only ever a dry run, which takes the same right as a real one.
  - apiGroups: [""]
    resources: [services]
    verbs: [patch, update]
  # delete-claim, restore-claim, set-size
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [create, delete, patch]
  # release-volume, restore-claim
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [patch]
  # delete-claim --snapshot-first
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshots]
    verbs: [create]
  # mount-once, remove-helper, restart-pod, rolling-restart
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, delete, patch]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  # restart-pod and rolling-restart hold a Lease while they run, so that two never restart one database at once.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, patch, delete]
  # A plan reads whether Argo CD or Flux will undo it.
  - apiGroups: [argoproj.io]
    resources: [applications]
    verbs: [get, list]
  - apiGroups: [helm.toolkit.fluxcd.io, kustomize.toolkit.fluxcd.io, source.toolkit.fluxcd.io]
    resources: [gitrepositories, helmreleases, kustomizations, ocirepositories]
    verbs: [get]
