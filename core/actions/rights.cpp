#include "core/actions/rights.h"

#include "core/base/json.h"
#include "core/base/text.h"

namespace tidewatch {
namespace {

Right rightFor(const kube::Write& write, const kube::ApiResource& resource)
{
    Right right{.group = resource.group, .resource = resource.plural, .ns = write.target.ns, .name = write.target.name};
    switch (write.verb) {
    case kube::Write::Verb::Create:
        right.verb = u"create"_s;
        right.name.clear(); // the authorizer does not read the body
        break;
    case kube::Write::Verb::Evict:
        right.verb = u"create"_s;
        right.subresource = u"eviction"_s;
        break;
    case kube::Write::Verb::Patch:
        right.verb = u"patch"_s;
        right.subresource = write.ofStatus ? u"status"_s : QString();
        break;
    case kube::Write::Verb::Delete: right.verb = u"delete"_s; break;
    case kube::Write::Verb::Replace: right.verb = u"update"_s; break;
    }
    return right;
}

} // namespace

QString Right::describe() const
{
    return verb + u' ' + resource + (group.isEmpty() ? group : u'.' + group)
        + (subresource.isEmpty() ? subresource : u'/' + subresource) + (ns.isEmpty() ? ns : u" in "_s + ns);
}

kube::Request Right::review() const
{
    const QJsonObject attributes{{"verb", verb},         {"group", group},
                                 {"resource", resource}, {"subresource", subresource},
                                 {"namespace", ns},      {"name", name}};
    const QJsonObject body{{"apiVersion", "authorization.k8s.io/v1"},
                           {"kind", "SelfSubjectAccessReview"},
                           {"spec", QJsonObject{{"resourceAttributes", attributes}}}};
    return {.method = kube::Method::Post,
            .path = u"/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"_s,
            .contentType = "application/json",
            .body = toCompactJson(body),
            .doing = "asking for the right to " + describe()};
}

QList<Right> rightsFor(const Plan& plan, const Snapshot& snapshot)
{
    QList<Right> rights;
    for (const kube::Write& write : plan.writes()) {
        if (const auto resource = snapshot.served(write.target.group, write.target.kind))
            rights.append(rightFor(write, *resource));
    }
    return rights;
}

bool isDenial(const Result<kube::Response>& review)
{
    if (!review)
        return false;
    JsonParser parser;
    const Result<JsonView> body = parser.parse(review->body);
    const JsonView status = body ? (*body)["status"] : JsonView();
    return !status["allowed"].boolean(true) && (status["denied"].boolean() || !status["evaluationError"]);
}

QString describeMissing(const QList<Right>& missing)
{
    QStringList phrases;
    for (const Right& right : missing)
        phrases.append(u"to "_s + right.describe());
    phrases.removeDuplicates();
    return phrases.isEmpty() ? QString() : u"You lack the right %1."_s.arg(listed(phrases));
}

} // namespace tidewatch
