#pragma once

#include "core/domain/state.h"
#include "core/preferences/context_marks.h"

#include <QFrame>

class QCheckBox;
class QComboBox;
class QLineEdit;

namespace tidewatch {

class Badge;
class Glyph;
class Label;
class MenuBar;

/// Where the window looks, how fresh that is, and whether it may write.
class TopBar : public QFrame {
    Q_OBJECT
public:
    TopBar();

    void setContexts(const QStringList& names, const QString& current, const ContextMarks& marks);
    /// An empty `scope` is all namespaces.
    void setNamespaces(const QStringList& names, const QStringList& scope);
    /// While one runs, nothing may end a session. Moving among `severalOpen` contexts ends none.
    void setFixRunning(bool running, bool severalOpen);
    void setConnection(const Connection& connection);
    /// With a reason in `whyLocked`, the switch cannot be moved.
    void setReadOnly(bool readOnly, const QString& whyLocked);

    void askForNamespaces();
    /// As a click on the switch would.
    void toggleReadOnly();
    bool canToggleReadOnly() const;

    MenuBar* menus() const { return m_menus; }
    QLineEdit* filter() const { return m_filter; }

signals:
    void kubeconfigWanted();
    void pickerWanted();
    void contextChosen(const QString& name);
    /// Empty for all.
    void namespacesChosen(const QStringList& names);
    void readOnlyChosen(bool readOnly);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void pickContext(int index);
    void pickNamespace(int index);
    void fillNamespaces();
    void showFreshness();

    QString m_context;
    ContextColor m_color = ContextColor::None;
    QStringList m_namespaceNames;
    QStringList m_scope;
    Connection m_connection;

    MenuBar* m_menus;
    QWidget* m_contextHolder;
    QWidget* m_pickers;
    QComboBox* m_contexts;
    QComboBox* m_namespaces;
    QLineEdit* m_filter;
    Badge* m_insecure;
    Glyph* m_freshGlyph;
    Label* m_freshness;
    Label* m_lastContact;
    QCheckBox* m_readOnly;
};

} // namespace tidewatch
