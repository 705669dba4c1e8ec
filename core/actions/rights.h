#pragma once

#include "core/domain/plan.h"

#include <tuple>

namespace tidewatch {

/// One thing that the server's authorizer is asked, in its own terms.
struct Right {
    QString verb;
    QString group;
    QString resource;
    QString subresource;
    QString ns;
    QString name; ///< empty for every object of the resource

    Right onAnyName() const { return {verb, group, resource, subresource, ns}; }
    /// "create pods/eviction in shop"
    QString describe() const;
    /// A SelfSubjectAccessReview, which stores nothing.
    kube::Request review() const;

    auto parts() const { return std::tie(verb, group, resource, subresource, ns, name); }
    friend bool operator==(const Right&, const Right&) = default;
    friend bool operator<(const Right& a, const Right& b) { return a.parts() < b.parts(); }
};

/// What every step of the plan needs, and every clean-up.
QList<Right> rightsFor(const Plan& plan, const Snapshot& snapshot);
/// Only a clear no counts: a review that failed, or that an authorizer could not decide, denies nothing.
bool isDenial(const Result<kube::Response>& review);
/// The sentence that disables a fix or refuses it. Empty if nothing is missing.
QString describeMissing(const QList<Right>& missing);

} // namespace tidewatch
