#pragma once

#include "tests/support/suite.h"
#include "ui/dialogs/fix_dialog.h"
#include "ui/window/main_window.h"

namespace tidewatch::testing {

/// Uses the real window as a person would: by what is in sight, with clicks and keys. Controls go by their object
/// names, and are looked for in the open dialog if there is one.
///
/// Each step waits for what it needs. One that gives up returns false, and prints what the window says.
class WindowDriver {
public:
    /// Opens the window at 1440x900, or at TIDEWATCH_WINDOW_SIZE. TIDEWATCH_THEME=dark picks the dark theme.
    explicit WindowDriver(const QString& kubeconfig, WindowOptions options = {},
                          const QList<PageKind>& pages = allPages());
    /// Watching one namespace only.
    WindowDriver(const QString& kubeconfig, const QString& ns);

    MainWindow& window() { return *m_window; }
    FixDialog* dialog() const { return m_window->fixDialog(); }
    /// The first that is in sight, or null.
    template <typename T = QWidget>
    T* find(const QString& name = {}) const
    {
        return dynamic_cast<T*>(findVisible([&](QWidget* widget) {
            return dynamic_cast<T*>(widget) && (name.isEmpty() || widget->objectName() == name);
        }));
    }

    /// Every label, button, badge, box and table row in sight, a line each.
    QString text() const;
    /// The rows of the table in sight, in order, with " | " between the cells.
    QStringList rows() const;
    QString currentRow() const;
    /// The controls in sight that a screen reader has no name for, or that the Tab key passes by.
    QStringList inaccessibleControls() const;

    [[nodiscard]] bool waitUntil(const std::function<bool()>& condition, const QString& what = u"a condition"_s) const;
    [[nodiscard]] bool waitUntilLive() const;
    [[nodiscard]] bool waitForText(const QString& part) const;

    /// Clicks the page in the side bar. For all but the Journal, waits until the connection is live first.
    [[nodiscard]] bool goTo(const QString& page);
    /// Clicks the first row with a cell that reads exactly `cell`, and whose line in rows() holds `also`.
    [[nodiscard]] bool selectRow(const QString& cell, const QString& also = {}, Qt::KeyboardModifiers keys = {});
    /// Right-clicks the current row. Returns its menu's entries, those that are disabled in brackets, and clicks
    /// `pick`.
    QStringList rowMenu(const QString& pick = {});
    /// Ctrl+K, these words, Enter.
    [[nodiscard]] bool jump(const QString& words);
    QString page() const { return m_window->currentPage()->objectName(); }
    /// A button, check box or link, once it is enabled.
    [[nodiscard]] bool click(const QString& name);
    /// Replaces the text of a field.
    [[nodiscard]] bool type(const QString& name, const QString& text);
    /// Picks an item from the list of a combo box.
    [[nodiscard]] bool choose(const QString& name, const QString& item);
    /// Opens the menu that has this entry, and clicks it once it is enabled.
    [[nodiscard]] bool pickFromMenu(const QString& title);
    /// Sends a key to whatever has the focus.
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});

    /// Clicks the action's button, and waits for the plan or the refusal.
    [[nodiscard]] bool review(Action action);
    /// After changing an option.
    [[nodiscard]] bool waitForPlan() const;
    /// Types the name, if one is given, and clicks the confirming button. False if the plan cannot be confirmed so.
    [[nodiscard]] bool confirm(const QString& name = {});
    /// The outcome's word ("done", "refused"), or "none" if it never comes. The message is in text().
    QString waitForOutcome() const;
    /// All of a fix that needs no option: review, confirm, wait, and close the dialog. Returns the outcome's word.
    QString fix(Action action, const QString& name = {});

    /// Saves `name`.png, with any dialog on top, if TIDEWATCH_SCREENSHOTS names a folder.
    void screenshot(const QString& name) const;

private:
    QWidget* front() const;
    QWidget* findVisible(const std::function<bool(QWidget*)>& matches) const;
    bool giveUp(const QString& what) const;

    std::unique_ptr<MainWindow> m_window;
};

} // namespace tidewatch::testing
