#include "tests/window/driver.h"

#include "tests/sandbox/waiting.h"
#include "ui/widgets/code_box.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/table_view.h"

#include <QAbstractButton>
#include <QAccessible>
#include <QApplication>
#include <QComboBox>
#include <QContextMenuEvent>
#include <QDir>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMenuBar>
#include <QPainter>
#include <QPointer>

#include <tuple>

namespace tidewatch::testing {
namespace {

[[maybe_unused]] const bool windowsAreOffscreen
    = registerApplication([](int& argc, char** argv) -> std::unique_ptr<QCoreApplication> {
          qputenv("QT_QPA_PLATFORM", "offscreen");
          qputenv("XDG_RUNTIME_DIR", qgetenv("HOME"));
          qunsetenv("QT_QPA_PLATFORMTHEME");
          qunsetenv("DBUS_SESSION_BUS_ADDRESS");
          return std::make_unique<QApplication>(argc, argv);
      });

QStringList cellsOfRow(const QModelIndex& row)
{
    QStringList cells;
    for (int column = 0; row.isValid() && column < row.model()->columnCount(); ++column)
        cells.append(row.siblingAtColumn(column).data().toString());
    return cells;
}

/// A detail pane may have a table of its own.
TableView* mainTable(const WindowDriver& driver)
{
    auto* named = driver.find<TableView>(u"table"_s);
    return named ? named : driver.find<TableView>();
}

QStringList linesOfTable(const TableView& table)
{
    QStringList lines;
    for (const QModelIndex& row : table.shownRows())
        lines.append(cellsOfRow(row).join(" | "));
    return lines;
}

QString textOfWidget(const QWidget* widget)
{
    if (const auto* label = qobject_cast<const QLabel*>(widget))
        return label->text().remove(u'\u200b');
    if (const auto* button = qobject_cast<const QAbstractButton*>(widget))
        return button->text().replace("&&", "&");
    if (const auto* combo = qobject_cast<const QComboBox*>(widget))
        return combo->currentText();
    if (const auto* badge = dynamic_cast<const Badge*>(widget))
        return badge->text();
    if (const auto* box = dynamic_cast<const CodeBox*>(widget))
        return box->text();
    if (const auto* table = qobject_cast<const TableView*>(widget))
        return linesOfTable(*table).join(u'\n');
    return {};
}

// A widget added to a visible layout is shown by a posted call, which must not race with a test that looks for it.
void showAddedWidgets(const QWidget& root)
{
    const QList<QWidget*> children = root.findChildren<QWidget*>();
    for (const QPointer<QWidget>& widget : QList<QPointer<QWidget>>(children.begin(), children.end())) {
        if (widget && widget->isHidden() && !widget->testAttribute(Qt::WA_WState_ExplicitShowHide))
            QCoreApplication::sendPostedEvents(widget, QEvent::MetaCall);
    }
}

bool isControl(const QWidget* widget)
{
    // Qt's own parts, such as a field's icon or a tab bar's arrows, go with the control that they are in.
    if (widget->focusProxy() || widget->inherits("QToolButton"))
        return false;
    return widget->focusPolicy() != Qt::NoFocus || widget->inherits("QAbstractButton");
}

WindowOptions optionsForNamespace(const QString& ns)
{
    WindowOptions options;
    options.session.namespaces = {ns};
    return options;
}

} // namespace

WindowDriver::WindowDriver(const QString& kubeconfig, WindowOptions options, const QList<PageKind>& pages)
{
    options.session.connection.kubeconfig = kubeconfig;
    m_window = std::make_unique<MainWindow>(options, pages);
    if (qEnvironmentVariable("TIDEWATCH_THEME") == "dark"_L1) {
        Settings settings = m_window->settings();
        settings.theme = ThemeChoice::Dark;
        m_window->changeSettings(settings);
    }
    const QStringList size = qEnvironmentVariable("TIDEWATCH_WINDOW_SIZE", u"1440x900"_s).split(u'x');
    m_window->resize(size.value(0).toInt(), size.value(1).toInt());
    m_window->show();
    std::ignore = QTest::qWaitForWindowActive(m_window.get());
}

WindowDriver::WindowDriver(const QString& kubeconfig, const QString& ns)
    : WindowDriver(kubeconfig, optionsForNamespace(ns))
{
}

QWidget* WindowDriver::front() const
{
    QWidget* modal = QApplication::activeModalWidget();
    return modal ? modal : m_window.get();
}

QWidget* WindowDriver::findVisible(const std::function<bool(QWidget*)>& matches) const
{
    showAddedWidgets(*front());
    for (QWidget* widget : front()->findChildren<QWidget*>()) {
        if (widget->isVisible() && matches(widget))
            return widget;
    }
    return nullptr;
}

QString WindowDriver::text() const
{
    showAddedWidgets(*front());
    QStringList lines;
    for (const QWidget* widget : front()->findChildren<QWidget*>()) {
        if (widget->isVisible())
            lines.append(textOfWidget(widget));
    }
    lines.removeAll(QString());
    return lines.join(u'\n');
}

QStringList WindowDriver::rows() const
{
    const auto* table = mainTable(*this);
    return table ? linesOfTable(*table) : QStringList();
}

QString WindowDriver::currentRow() const
{
    const auto* table = mainTable(*this);
    return table ? cellsOfRow(table->currentIndex()).join(" | ") : QString();
}

QStringList WindowDriver::inaccessibleControls() const
{
    QStringList faults;
    for (QWidget* widget : front()->findChildren<QWidget*>()) {
        if (!widget->isVisible() || !isControl(widget))
            continue;
        const QString which = u"%1 \"%2\" in %3"_s.arg(widget->metaObject()->className(), widget->objectName(),
                                                       widget->parent()->metaObject()->className());
        const auto* button = qobject_cast<QAbstractButton*>(widget);
        if (QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty())
            faults.append(which + " has no name");
        // The arrow keys reach the others of a group.
        if (button && !button->autoExclusive() && !button->group() && !(widget->focusPolicy() & Qt::TabFocus))
            faults.append(which + " takes no focus");
    }
    if (!faults.isEmpty())
        qWarning("%s", qUtf8Printable(faults.join(u'\n')));
    return faults;
}

bool WindowDriver::giveUp(const QString& what) const
{
    qWarning("Gave up on %s. The window says:\n%s", qUtf8Printable(what), qUtf8Printable(text()));
    screenshot(u"failed-%1"_s.arg(QString::fromLatin1(QTest::currentTestFunction())));
    return false;
}

bool WindowDriver::waitUntil(const std::function<bool()>& condition, const QString& what) const
{
    QCoreApplication::processEvents();
    return QTest::qWaitFor(condition, int(Duration(sandbox::patience).count())) || giveUp(what);
}

bool WindowDriver::waitUntilLive() const
{
    return waitUntil([this] { return m_window->state().connection.phase == Connection::Phase::Live; },
                     u"a live connection"_s);
}

bool WindowDriver::waitForText(const QString& part) const
{
    return waitUntil([&] { return text().contains(part); }, u"the text \"%1\""_s.arg(part));
}

bool WindowDriver::goTo(const QString& page)
{
    return (page == "journal" || waitUntilLive()) && click("go:" + page);
}

bool WindowDriver::selectRow(const QString& cell, const QString& also, Qt::KeyboardModifiers keys)
{
    const auto clickRow = [&] {
        auto* table = mainTable(*this);
        for (const QModelIndex& row : table ? table->shownRows() : QModelIndexList()) {
            const QStringList cells = cellsOfRow(row);
            if (cells.contains(cell) && cells.join(" | ").contains(also)) {
                table->scrollTo(row);
                QTest::mouseClick(table->viewport(), Qt::LeftButton, keys, table->visualRect(row).center());
                return true;
            }
        }
        return false;
    };
    bool clicked = false;
    return waitUntil([&] { return clicked = clicked || clickRow(); }, u"the row %1 %2"_s.arg(cell, also));
}

QStringList WindowDriver::rowMenu(const QString& pick)
{
    TableView* table = mainTable(*this);
    const QPoint point = table->visualRect(table->currentIndex()).center();
    QContextMenuEvent click(QContextMenuEvent::Mouse, point, table->viewport()->mapToGlobal(point));
    QCoreApplication::sendEvent(table->viewport(), &click);
    const QPointer<QMenu> menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
    QStringList entries;
    QAction* picked = nullptr;
    for (QAction* entry : menu ? menu->actions() : QList<QAction*>()) {
        entries.append(entry->isEnabled() ? entry->text() : u'(' + entry->text() + u')');
        picked = entry->text() == pick ? entry : picked;
    }
    if (picked)
        QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(picked).center());
    if (menu)
        menu->close();
    return entries;
}

bool WindowDriver::jump(const QString& words)
{
    press(Qt::Key_K, Qt::ControlModifier);
    if (!type(u"jump"_s, words))
        return false;
    press(Qt::Key_Return);
    return !find(u"jump"_s);
}

bool WindowDriver::click(const QString& name)
{
    QAbstractButton* button = nullptr;
    if (!waitUntil([&] { return (button = find<QAbstractButton>(name)) && button->isEnabled(); },
                   u"the button "_s + name))
        return false;
    // A check box takes clicks only on its box and its text, which are at its left.
    QTest::mouseClick(button, Qt::LeftButton, {}, {10, button->height() / 2});
    return true;
}

bool WindowDriver::type(const QString& name, const QString& text)
{
    QLineEdit* field = nullptr;
    if (!waitUntil([&] { return (field = find<QLineEdit>(name)) != nullptr; }, u"the field "_s + name))
        return false;
    field->setFocus();
    field->selectAll();
    QTest::keyClick(field, Qt::Key_Delete);
    QTest::keyClicks(field, text);
    return true;
}

bool WindowDriver::choose(const QString& name, const QString& item)
{
    QComboBox* combo = nullptr;
    const auto isOffered
        = [&] { return (combo = find<QComboBox>(name)) && combo->isEnabled() && combo->findText(item) >= 0; };
    if (!waitUntil(isOffered, u"%1 among the %2"_s.arg(item, name)))
        return false;
    combo->showPopup();
    combo->view()->setCurrentIndex(combo->model()->index(combo->findText(item), 0));
    QTest::keyClick(combo->view(), Qt::Key_Return);
    return true;
}

bool WindowDriver::pickFromMenu(const QString& title)
{
    const auto clickEntry = [&] {
        for (QMenu* menu : m_window->findChild<QMenuBar*>()->findChildren<QMenu*>()) {
            const QList<QAction*> entries = menu->actions();
            const auto entry = std::ranges::find(entries, title, &QAction::text);
            if (entry == entries.end())
                continue;
            menu->popup(m_window->pos());
            const bool enabled = (*entry)->isEnabled();
            if (enabled)
                QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(*entry).center());
            menu->hide();
            return enabled;
        }
        return false;
    };
    bool clicked = false;
    return waitUntil([&] { return clicked = clicked || clickEntry(); }, u"the menu entry "_s + title);
}

void WindowDriver::press(Qt::Key key, Qt::KeyboardModifiers modifiers)
{
    // A real key arrives after the posted events that show new widgets.
    QCoreApplication::sendPostedEvents();
    QWidget* window = front();
    window->activateWindow();
    std::ignore = QTest::qWaitForWindowActive(window);
    QTest::keyClick(window->focusWidget() ? window->focusWidget() : window, key, modifiers);
}

bool WindowDriver::review(Action action)
{
    return click(toString(action)) && waitForPlan();
}

bool WindowDriver::waitForPlan() const
{
    return waitUntil(
        [this] { return dialog() && dialog()->stage() != FixDialog::Stage::Planning && !dialog()->isPlanTooNew(); },
        u"a plan"_s);
}

bool WindowDriver::confirm(const QString& name)
{
    if (!waitForPlan())
        return false;
    if (!name.isEmpty() && find(u"typedName"_s) && !type(u"typedName"_s, name))
        return false;
    const QWidget* button = find(u"confirm"_s);
    return button && button->isEnabled() ? click(u"confirm"_s) : giveUp(u"confirming"_s);
}

QString WindowDriver::waitForOutcome() const
{
    if (!waitUntil([this] { return dialog() && dialog()->outcome(); }, u"an outcome"_s))
        return u"none"_s;
    const Outcome outcome = dialog()->outcome().value_or(Outcome());
    if (!outcome.succeeded())
        qInfo("The fix ended with: %s", qUtf8Printable(outcome.message));
    return toString(outcome.kind);
}

QString WindowDriver::fix(Action action, const QString& name)
{
    if (!review(action) || (!dialog()->outcome() && !confirm(name)))
        return u"none"_s;
    const QString word = waitForOutcome();
    return click(u"dismiss"_s) ? word : u"none"_s;
}

void WindowDriver::screenshot(const QString& name) const
{
    const QString folder = qEnvironmentVariable("TIDEWATCH_SCREENSHOTS");
    if (folder.isEmpty())
        return;
    QTest::qWait(100); // nested layouts settle over several turns of the event loop
    QPixmap picture = m_window->grab();
    if (QWidget* dialog = front(); dialog != m_window.get()) {
        QRect place = dialog->rect();
        place.moveCenter(m_window->rect().center());
        QPainter painter(&picture);
        painter.fillRect(m_window->rect(), QColor(10, 14, 20, 110));
        painter.fillRect(place.adjusted(-1, -1, 1, 1), colors().outline);
        painter.drawPixmap(place, dialog->grab());
    }
    if (!QDir().mkpath(folder) || !picture.save(QDir(folder).filePath(name + ".png")))
        qWarning("Could not save the screenshot %s in %s", qUtf8Printable(name), qUtf8Printable(folder));
}

} // namespace tidewatch::testing
