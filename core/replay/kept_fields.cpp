#include "core/replay/kept_fields.h"

#include <algorithm>

namespace tidewatch::replay {

const KeptFields* KeptFields::member(std::string_view name) const
{
    if (whole)
        return this;
    auto found = members.find(name);
    if (found == members.end())
        found = members.find(std::string_view("*"));
    return found == members.end() ? nullptr : &found->second;
}

KeptFields keptFieldsOf(Kind kind)
{
    const QString everyKind = "apiVersion kind"
        + under("metadata", "name namespace uid resourceVersion labels finalizers ownerReferences")
        + under("status.conditions",
                kind == Kind::Other || kind == Kind::Custom ? "type status" : "type status reason message");
    KeptFields root;
    for (const QString& path : QString(everyKind + kind->recorded).split(u' ', Qt::SkipEmptyParts)) {
        KeptFields* place = &root;
        for (const QString& name : path.split(u'.'))
            place = &place->members[name.toStdString()];
        place->whole = true;
    }
    return root;
}

bool isReadAnnotation(const Catalogue& catalogue, std::string_view key)
{
    static constexpr std::string_view beginnings[] = {
        "tidewatch/",
        "helm.sh/resource-policy",
        "meta.helm.sh/",
        "argocd.argoproj.io/tracking-id",
        "pv.kubernetes.io/",
        "volume.kubernetes.io/",
        "volume.beta.kubernetes.io/",
    };
    const auto readsIt = [text = QLatin1StringView(key.data(), qsizetype(key.size()))](const CatalogueEntry& entry) {
        return std::ranges::any_of(entry.annotations, [text](const QString& start) { return text.startsWith(start); });
    };
    return std::ranges::any_of(catalogue.entries(), readsIt) || key.ends_with("delete-slots")
        || key.ends_with("/is-default-class")
        || std::ranges::any_of(beginnings, [key](std::string_view beginning) { return key.starts_with(beginning); });
}

} // namespace tidewatch::replay
