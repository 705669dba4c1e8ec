#pragma once

// How a test or a scene tells the stand-ins what kind of cluster they are playing.
namespace tidewatch::sandbox {

/// A label on a Namespace, `metallb` or `aws`: who serves its LoadBalancer Services.
inline constexpr char loadBalancerLabel[] = "sandbox/load-balancer";
/// An annotation on a TidbCluster or a KubeBlocks Cluster: its operator leaves it exactly as it was written.
inline constexpr char ignoredAnnotation[] = "sandbox/ignored";
/// An annotation on a StorageClass: its driver grows a file system only while mounting it.
inline constexpr char needsRemountAnnotation[] = "sandbox/needs-remount";
/// An annotation on a StorageClass: its resizer dates conditions six minutes back, so that nobody has to wait for an
/// expansion to count as stuck.
inline constexpr char backdatesAnnotation[] = "sandbox/backdates";
/// The driver refuses a larger disk.
inline constexpr char largestDisk[] = "64Ti";
/// A pod whose first image contains either of these mounts its volumes and never starts.
inline constexpr char unpullableImage[] = "unpullable";
inline constexpr char unreleasedVersion[] = "v8.5.20";

/// A backend answers on these ports of any running pod.
inline constexpr int pdClientPort = 2379;
inline constexpr int prometheusPort = 9090;

inline constexpr char metalLbPoolAnnotation[] = "metallb.io/ip-allocated-from-pool";
inline constexpr char awsLoadBalancerClass[] = "service.k8s.aws/nlb";

} // namespace tidewatch::sandbox
