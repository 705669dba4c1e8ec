#include "core/actions/write_gate.h"

#include "core/actions/rights.h"
#include "core/preferences/context_marks.h"

namespace tidewatch {

Result<kube::Request> requestFor(const kube::Write& write, const Snapshot& snapshot, kube::RunMode mode)
{
    const std::optional<kube::ApiResource> resource = snapshot.served(write.target.group, write.target.kind);
    if (!resource)
        return refusal(u"This server does not serve the kind %1."_s.arg(write.target.kind));
    return kube::toRequest(write, *resource, mode);
}

Result<kube::CallPtr> WriteGate::send(kube::Client& client, const kube::Write& write, const Snapshot& snapshot,
                                      kube::RunMode mode, kube::Client::Done done) const
{
    if (isReadOnly())
        return readOnlyRefusal();
    const Result<kube::Request> request = requestFor(write, snapshot, mode);
    if (!request)
        return request.error();
    return client.send(vetoedInReadOnlyMode(*request), std::move(done));
}

Result<kube::CallPtr> WriteGate::ask(kube::Client& client, const Right& right, kube::Client::Done done) const
{
    if (isReadOnly())
        return readOnlyRefusal();
    return client.send(vetoedInReadOnlyMode(right.review()), std::move(done));
}

kube::Request WriteGate::vetoedInReadOnlyMode(kube::Request request) const
{
    request.veto = [this] { return isReadOnly() ? std::optional(readOnlyRefusal()) : std::nullopt; };
    return request;
}

void WriteGate::obeyMarkOf(const QString& context)
{
    const std::lock_guard lock(m_mutex);
    m_context = context;
}

std::optional<Error> WriteGate::markRefusal() const
{
    const std::lock_guard lock(m_mutex);
    return refusalByMark(m_context);
}

Error WriteGate::readOnlyRefusal() const
{
    return markRefusal().value_or(refusal(u"Read-only mode is on, so nothing is sent, not even a dry run."_s));
}

} // namespace tidewatch
