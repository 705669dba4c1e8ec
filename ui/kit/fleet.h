#pragma once

#include "core/preferences/context_marks.h"
#include "models/fleet/fleet_tables.h"
#include "ui/kit/session_link.h"

#include <QHash>

namespace tidewatch {

/// The sessions that the window has open, and the one in focus, which the pages show. They share nothing, so none
/// waits for another.
class Fleet : public QObject {
    Q_OBJECT
public:
    /// `given` is the command line's. Nothing is open yet.
    Fleet(SessionOptions given, QStringList givenContexts);

    /// Before anything is open, and in the middle of a change of focus, this is a link to nothing.
    SessionLink& focused() const { return *m_focused; }
    const QList<SessionLink*>& links() const { return m_links; }
    bool hasSeveral() const { return m_links.size() > 1; }
    QStringList names() const;
    /// Every context of the kubeconfig, as it is now.
    QStringList available() const;
    /// Whether all that is open comes from the files that kubectl would read with no flag.
    bool usesKubectlsFiles() const;
    /// Null unless it is open.
    SessionLink* find(const QString& name) const;

    /// Afterwards just these are open; those that were open already go on as they are. With no name, it is the context
    /// that the command line chose.
    void openContexts(QStringList contexts);
    void openKubeconfig(const QString& path);
    /// In place of all that is open.
    void openAlone(const SessionOptions& options);
    void openFiles(const QStringList& paths);
    /// Opens again what was open before them.
    void leaveFiles();
    void focus(SessionLink& link);

    /// For every context.
    void setReadOnly(bool readOnly);
    void configure(const RuleSettings& rules, const QStringList& otherResources, const QString& extraPath);
    void rereadMarks();
    const Result<ContextMarks>& marks() const { return m_marks; }
    ContextMark markOf(const SessionLink& link) const;
    /// Without its counts.
    ContextRow rowOf(const SessionLink& link) const;
    /// Why setReadOnly(false) changes nothing for it; empty if it does.
    QString whyAlwaysReadOnly(const SessionLink& link) const;

signals:
    void updated(const tidewatch::SessionLink* link, const QStringList& changedParts);
    void sessionEnding(const tidewatch::SessionLink* link);
    void failed(const tidewatch::Error& error);
    /// It has no rows any more, and is about to be destroyed.
    void closing(tidewatch::SessionLink* link);
    /// The pages must drop these parts, so that nothing of one cluster is ever shown as part of the next.
    void focusLeft(const QStringList& parts);
    void focusEntered(const QStringList& parts);
    /// Which links there are, their names or their marks.
    void changed();

private:
    SessionOptions optionsFor(const QString& context) const;
    SessionLink* add(const SessionOptions& options);
    void keepOnly(const QList<SessionLink*>& kept);
    void applyReadOnly(SessionLink& link) const;

    SessionOptions m_given;
    QStringList m_givenContexts;
    QStringList m_beforeFiles;
    QString m_kubeconfig;
    bool m_readOnly = false;
    Result<ContextMarks> m_marks = loadContextMarks();
    struct Standing {
        ClusterIdentity cluster;
        std::optional<Error> refusal; ///< by the mark of any of the cluster's names
    };
    QHash<const SessionLink*, Standing> m_standings;
    SessionLink m_nothing{{}};
    SessionLink* m_focused = &m_nothing;
    QList<SessionLink*> m_links;
};

} // namespace tidewatch
