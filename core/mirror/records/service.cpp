#include "core/mirror/records/service.h"

#include "core/base/names.h"

namespace tidewatch {

KindInfo Service::describe()
{
    return {.recorded = "metadata.annotations spec status", .keepsJson = true, .keepsLastApplied = true};
}

std::shared_ptr<Object> Service::decode(const JsonView& json)
{
    static constexpr Named<Type> types[]
        = {{Type::NodePort, "NodePort"}, {Type::LoadBalancer, "LoadBalancer"}, {Type::ExternalName, "ExternalName"}};
    auto service = std::make_shared<Service>();
    service->type = valueIn(types, json["spec"]["type"].text()).value_or(Type::ClusterIP);
    service->selector = json["spec"]["selector"].textMap();
    for (const JsonView& port : json["spec"]["ports"].items()) {
        if (const JsonView nodePort = port["nodePort"])
            service->nodePorts.append(nodePort.count());
        const int number = port["port"].count();
        service->targets.append({number, port["targetPort"].text(), port["targetPort"].count(number)});
    }
    service->headless = json["spec"]["clusterIP"].utf8() == "None";
    service->publishesUnready = json["spec"]["publishNotReadyAddresses"].boolean();
    service->awaitsAddress = service->type == Type::LoadBalancer
        && json["status"]["loadBalancer"]["ingress"].size() + json["spec"]["externalIPs"].size() == 0;
    if (const JsonView healthCheck = json["spec"]["healthCheckNodePort"])
        service->nodePorts.append(healthCheck.count());
    return service;
}

} // namespace tidewatch
