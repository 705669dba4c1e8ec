#include "core/mirror/resource.h"

#include "core/base/json.h"

#include <deque>
#include <mutex>

namespace tidewatch {
namespace {

/// `a.b=c` or `a.b!=c`
bool meetsFieldTerm(const JsonView& object, QStringView term)
{
    const qsizetype equals = term.indexOf(u'=');
    const bool negated = term[equals - 1] == u'!';
    JsonView field = object;
    for (const QStringView name : term.first(negated ? equals - 1 : equals).tokenize(u'.'))
        field = field[name.toString().toStdString()];
    return (field.text() == term.sliced(equals + 1)) != negated;
}

// A deque, because pointers into it have to stay valid.
struct OtherResources {
    std::mutex mutex;
    std::deque<Resource> all;
};

OtherResources& otherResources()
{
    static OtherResources others;
    return others;
}

} // namespace

bool Resource::selects(const JsonView& object) const
{
    for (const QStringView term : QStringView(fieldSelector).tokenize(u',', Qt::SkipEmptyParts)) {
        if (!meetsFieldTerm(object, term))
            return false;
    }
    if (labelSelector.isEmpty())
        return true;
    // key in (a,b,c)
    const QString value = object["metadata"]["labels"][labelSelector.section(u' ', 0, 0).toStdString()].text();
    return labelSelector.section(u'(', 1).chopped(1).split(u',').contains(value);
}

Resource Resource::noted(const QString& lost) const
{
    Resource optional = *this;
    optional.need = Need::Optional;
    optional.lostWithout = lost;
    return optional;
}

const Resource* findOtherResource(const QString& group, const QString& apiKind)
{
    const std::lock_guard lock(otherResources().mutex);
    for (const Resource& resource : otherResources().all) {
        if (resource.apiKind == apiKind && resource.group == group)
            return &resource;
    }
    return nullptr;
}

const Resource* eventResource(const QString& subjectKind)
{
    for (const Resource& resource : builtInResources()) {
        if (resource.kind == Kind::Event && resource.subject == subjectKind)
            return &resource;
    }
    return eventResource(u"Other"_s);
}

const Resource* otherResource(const QString& group, const QString& plural, const QString& apiKind, bool namespaced)
{
    const auto scope = namespaced ? Resource::Scope::Namespaced : Resource::Scope::Cluster;
    const std::lock_guard lock(otherResources().mutex);
    for (const Resource& known : otherResources().all) {
        if (known.group == group && known.plural == plural && known.apiKind == apiKind && known.scope == scope)
            return &known;
    }
    otherResources().all.push_back({Kind::Other, group, plural, apiKind, {}, scope, Resource::Need::Optional});
    return &otherResources().all.back();
}

} // namespace tidewatch
