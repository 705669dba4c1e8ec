#include "tests/sandbox/stand_in.h"
#include "tests/sandbox/stand_ins/conventions.h"

namespace tidewatch::sandbox {
namespace {

/// Gives each LoadBalancer Service an address, and keeps an annotation on it that names the pool.
class MetalLb : public StandIn {
public:
    void sync(Pass& pass) override
    {
        for (const Manifest& service : pass.cache.all("Service")) {
            if (service.text("spec.type") == "LoadBalancer" && !service.has("spec.loadBalancerClass")
                && pass.cache.find("Namespace", {}, service.ns()).labelValue(loadBalancerLabel) == "metallb")
                pass.attempt([&] { serve(pass, service); });
        }
    }

private:
    void serve(Pass& pass, const Manifest& service)
    {
        const auto allocate = [this](Manifest& object) {
            object.annotate(metalLbPoolAnnotation, "default");
            if (!object.has("status.loadBalancer.ingress[0]"))
                object.set("status.loadBalancer.ingress[0].ip", "192.0.2." + QString::number(++m_addresses));
        };
        if (service.annotationValue(metalLbPoolAnnotation) != "default"
            || !service.has("status.loadBalancer.ingress[0]"))
            pass.api.editStatus(service, allocate).orThrow();
    }

    int m_addresses = 0;
};

const bool metalLbRegistered
    = registerStandIn<MetalLb>({.name = "metallb",
                                .user = "system:serviceaccount:metallb-system:controller",
                                .userAgent = "controller/v0.0.0 (linux/amd64) kubernetes/$Format",
                                .wakesOn = {"Service", "Namespace"}});

} // namespace
} // namespace tidewatch::sandbox
