#include "tests/sandbox/stand_ins/conventions.h"
#include "tests/sandbox/stand_ins/objects.h"

namespace tidewatch::sandbox {
namespace {

QJsonArray readyAddressesOf(Pass& pass, const Manifest& service)
{
    QJsonArray addresses;
    for (const Manifest& pod : matching(pass.cache.all("Pod", service.ns()), service.map("spec.selector"))) {
        if (isReady(pod) && pod.has("status.podIP")) {
            const QJsonObject target{{"kind", "Pod"}, {"namespace", pod.ns()}, {"name", pod.name()}};
            addresses.append(QJsonObject{{"ip", pod.at("status.podIP")}, {"targetRef", target}});
        }
    }
    return addresses;
}

void keepEndpoints(Pass& pass, const Manifest& service)
{
    const Manifest port = service.map("spec.ports[0]");
    if (!service.has("spec.selector") || (port.number("port") != pdClientPort && port.number("port") != prometheusPort))
        return;
    const QJsonArray addresses = readyAddressesOf(pass, service);
    const Manifest live = pass.cache.find("Endpoints", service.ns(), service.name());
    if (!live.isEmpty() && live.at("subsets[0].addresses").toArray() == addresses)
        return;
    Manifest wanted = live.isEmpty() ? Manifest("v1", "Endpoints", service.ns(), service.name()) : live;
    wanted.remove("subsets");
    if (!addresses.isEmpty()) {
        wanted.set("subsets[0].addresses", addresses)
            .set("subsets[0].ports[0].name", port.at("name"))
            .set("subsets[0].ports[0].port", port.at("port"));
    }
    (live.isEmpty() ? pass.api.create(wanted) : pass.api.update(wanted)).orThrow();
}

/// The endpoints controller, for those Services alone that have a backend: the API server's proxy needs it.
class EndpointsController : public StandIn {
public:
    void sync(Pass& pass) override
    {
        for (const Manifest& service : pass.cache.all("Service"))
            pass.attempt([&] { keepEndpoints(pass, service); });
    }
};

const bool endpointsRegistered
    = registerStandIn<EndpointsController>({.name = "endpoints",
                                            .user = "system:serviceaccount:kube-system:endpoint-controller",
                                            .userAgent = "kube-controller-manager/v1.34.3",
                                            .wakesOn = {"Service", "Pod"}});

} // namespace
} // namespace tidewatch::sandbox
