#pragma once

#include "core/domain/deployer.h"
#include "core/domain/object_edit.h"
#include "core/sources/object_read.h"

// How Argo CD, Flux and Helm answer a change that is made behind their backs.
namespace tidewatch::gitops {

struct Deployment {
    enum class Revert {
        Certain, ///< it corrects drift by itself
        Later,   ///< at the next sync or upgrade
        Never,
        Unknown, ///< its settings are not in this cluster
        Unread,  ///< they are, or may be, and could not be read
    };

    Deployer by;
    Revert revert = Revert::Unknown;
    /// For Certain and Later: "within seconds, because self-heal is on". For the others a clause that says why.
    QString reason;
    QString place; ///< "https://git.example.com/infra.git, path shop, at main"
    bool fromChart = false;
};

/// One change, and the means to look up who will answer it.
struct Drift {
    const Object& object;
    QList<FieldEdit> fields; ///< only their keys need be known; none for a deletion
    ObjectReader reader;
};

/// Null where the tool's own list of what it deploys shows the mark to be a copy. With `suspected`, only that list
/// counts.
std::optional<Deployment> argoDeployment(const Drift& drift, const Deployer& application, bool suspected);
std::optional<Deployment> fluxDeployment(const Drift& drift, const Deployer& deployer);

/// For a deployer whose own object gave no answer.
Deployment unseen(const Deployer& deployer, const AnswerStatus& status, const QString& resource);
/// Whether every changed field lies under one of these JSON Pointers.
bool allIgnored(const QList<FieldEdit>& fields, const QStringList& pointers);
/// Leaves out what is empty, and any credentials in the address.
QString placeOf(const QString& repository, const QString& within, const QString& revision);

} // namespace tidewatch::gitops
