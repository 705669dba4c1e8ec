#pragma once

#include "core/base/json.h"
#include "core/kube/transfer.h"

namespace tidewatch::kube {

struct CurlFailure {
    CURLcode code;
    QString text;
    bool sent = false;
    long proxyStatus = 0;
    long systemError = 0;
};

Error explainConnection(const CurlFailure& failure, const Access& access, const PeerCertificate& peer);
Error unsuitableLibcurl(const QString& problem);

/// A Status object, from the body of a failure or from an ERROR event in a watch.
Error explainStatus(const JsonView& status);
/// An answer that no API server gives.
Error strangeAnswer(const QString& what);

/// Whether it is the API server that rejects the login, and not a kubelet or a Service behind it.
bool rejectsLogin(const Request& request, const Answer& answer);
/// What an answer means for the request that it answers. The error's `doing` is left empty.
Result<Response> interpret(const Request& request, Answer answer);

} // namespace tidewatch::kube
