#pragma once

#include "core/mirror/object.h"

// The kinds that are too many or too large to follow, and are listed only while a rule asks for them.
namespace tidewatch {

/// The metadata of a namespaced custom resource of a kind that has no record of its own.
struct CustomObject : Object {
    static constexpr Kind kind = Kind::of<CustomObject>();

    QList<IndexKey> indexKeys() const override { return {{Index::Name, name}}; }
    static KindInfo describe() { return {}; }
    static std::shared_ptr<Object> decode(const JsonView&) { return std::make_shared<CustomObject>(); }
};

/// An unbound claim, in scope or not, that copies a claim of another namespace.
struct ForeignClone : Object {
    static constexpr Kind kind = Kind::of<ForeignClone>();

    ObjectRef source;

    QList<IndexKey> indexKeys() const override { return {{Index::CloneSource, source.ns}}; }
    QString homeNamespace() const override { return source.ns; }
    /// Whether this claim is one.
    static bool describes(const JsonView& json);
    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

/// One for each of those kinds, which carries its coverage. That of Kind::Custom stands for all custom kinds at once.
const QList<const Resource*>& surveyedResources();
const Resource& surveyedResource(Kind kind);
/// A resource of Kind::Custom. The same arguments give the same pointer.
const Resource& customResource(const QString& group, const QString& plural, const QString& apiKind);

} // namespace tidewatch
