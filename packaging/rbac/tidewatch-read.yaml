# Everything that Tidewatch reads. It cannot read Secrets, so --helm finds no release under it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidewatch-read
rules:
  - apiGroups: [""]
    resources:
      [events, namespaces, nodes, persistentvolumeclaims, persistentvolumes, pods, replicationcontrollers, services]
    verbs: &read [get, list, watch]
  # Says why a member crashes. A scan is complete without it.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: *read
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: *read
  # Tells a restart request that was left behind from a running fix's. A scan is complete without it.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: *read
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, volumeattachments]
    verbs: *read
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotclasses, volumesnapshots]
    verbs: *read
  - apiGroups: [pingcap.com]
    resources: [backups, backupschedules, tidbclusters]
    verbs: *read
  - apiGroups: [br.pingcap.com]
    resources: [backups]
    verbs: *read
  - apiGroups: [apps.pingcap.com]
    resources: [statefulsets]
    verbs: *read
  - apiGroups: [core.pingcap.com]
    resources:
      [clusters, pdgroups, pds, schedulergroups, schedulers, schedulinggroups, schedulings, ticdcgroups, ticdcs,
       tidbgroups, tidbs, tiflashes, tiflashgroups, tikvgroups, tikvs, tiproxies, tiproxygroups, tsogroups, tsos]
    verbs: *read
  - apiGroups: [apps.kubeblocks.io]
    resources: [clusters, opsrequests]
    verbs: *read
  - apiGroups: [operations.kubeblocks.io]
    resources: [opsrequests]
    verbs: *read
  - apiGroups: [workloads.kubeblocks.io]
    resources: [instancesets]
    verbs: *read
  - apiGroups: [postgresql.cnpg.io]
    resources: [clusters]
    verbs: *read
