#pragma once

#include <QtGlobal>

#include <string_view>

namespace tidewatch::audit {

enum class Verb : quint8 { Get, Create, Update, Patch, Delete };

enum class Body : quint8 {
    NotLogged,
    Content,
    EmptyObject,    ///< the patch `{}`
    NoOperations,   ///< a JSON Patch that is `[]`, or only tests
    EmptyButMutated ///< an empty patch to which an admission webhook added a change
};

/// One finished request on an object, whatever format logged it. The texts point into the parser's memory.
struct LoggedRequest {
    std::string_view auditId;
    Verb verb = Verb::Get;
    Body body = Body::NotLogged;
    int code = 0; ///< the HTTP status, or zero if it was not logged
    std::string_view user, impersonated, userAgent;
    std::string_view group, resource, subresource, ns, name;
    std::string_view kind; ///< known only from a logged body
    std::string_view sentVersion;
    std::string_view returnedVersion, returnedUid;
    std::string_view received, finished;
};

} // namespace tidewatch::audit
