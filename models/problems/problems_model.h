#pragma once

#include "models/fleet/fleet_tables.h"

#include <QSet>

namespace tidewatch {

/// A finding of any open context: a cause with its effects, or one of those.
struct ProblemRow {
    quintptr source = 0;
    QString context;
    ContextColor color = ContextColor::None;
    bool live = true;
    Finding finding;
    Severity severity = Severity::Info; ///< the worst of it and its effects
    QList<Finding> effects;
    std::optional<Finding> cause;
    QString node; ///< of a pod
};

/// The findings of every context, worst first, with effects folded under their cause. A change costs what its
/// namespace holds, and what is linked to that across namespaces.
class ProblemsModel : public KeyedModel<ProblemRow> {
public:
    explicit ProblemsModel(QObject* parent = nullptr);

    static QString keyOf(quintptr source, const Finding& finding);

    /// `source` is any number that tells the contexts apart.
    void follow(quintptr source, const ContextRow& context, const State& state, const QStringList& changedParts);
    void forget(quintptr source);

    QList<ContextRow> contexts() const;
    /// The causes, by the worst that each leads to.
    QMap<Severity, int> counts() const;

private:
    struct Source {
        ContextRow context;
        QHash<QString, QSet<QString>> foreignCauses; ///< by part: the other parts that hold causes of its findings
        QHash<QString, QList<Severity>> shown;       ///< by the model's part

        QSet<QString> linkedParts() const;
    };

    void show(quintptr source, const QString& name, const State& state, const QSet<QString>& parts);

    QMap<quintptr, Source> m_sources;
};

/// What stands between an empty table and "nothing is wrong", a sentence for each context. Empty if nothing does.
QStringList describeBlindSpots(const QList<ContextRow>& contexts);
/// What was looked at in these states, and what could not be though the scan is complete.
QString describeChecked(const QList<State>& states);

} // namespace tidewatch
