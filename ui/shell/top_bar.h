#pragma once

#include "core/state.h"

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
    explicit TopBar(QWidget* parent = nullptr);

    void setContexts(const QStringList& names, const QString& current);
    /// An empty `scope` is all namespaces.
    void setNamespaces(const QStringList& names, const QStringList& scope);
    void setPickersEnabled(bool enabled);
    void setConnection(const Connection& connection);
    /// For good.
    void lockReadOnly();

    MenuBar* menus() const { return m_menus; }
    QLineEdit* filter() const { return m_filter; }

signals:
    void kubeconfigWanted();
    void contextChosen(const QString& name);
    /// Empty for all.
    void namespacesChosen(const QStringList& names);
    void readOnlyChosen(bool readOnly);

private:
    void pickNamespace(int index);
    void askForNamespaces();
    void fillNamespaces();
    void showFreshness();

    QStringList m_namespaceNames;
    QStringList m_scope;
    Connection m_connection;

    MenuBar* m_menus;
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
