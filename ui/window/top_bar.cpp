#include "ui/window/top_bar.h"

#include "core/base/text.h"
#include "ui/widgets/button.h"
#include "ui/widgets/context_color.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/layout.h"
#include "ui/window/menu_bar.h"
#include "ui/window/side_bar.h"

#include <QCheckBox>
#include <QComboBox>
#include <QInputDialog>
#include <QLineEdit>
#include <QListView>
#include <QRegularExpressionValidator>
#include <QStylePainter>
#include <QTimer>
#include <QWheelEvent>

namespace tidewatch {
namespace {

constexpr int colorRole = Qt::UserRole + 1;

/// Changes only through its open list, so that a stray wheel or arrow key never connects to another cluster.
class Picker : public QComboBox {
public:
    Picker(const char* name, const QString& title, QString icon)
        : m_icon(std::move(icon))
    {
        setObjectName(name);
        setAccessibleName(title);
        setFont(fontOf(TextStyle::Strong));
        setFocusPolicy(Qt::TabFocus);
        setMaxVisibleItems(20);
        setView(new QListView);
    }

    QSize sizeHint() const override
    {
        return {std::clamp(fontMetrics().horizontalAdvance(currentText()) + 72, 150, 300), 32};
    }
    QSize minimumSizeHint() const override { return {130, 32}; }
    void showPopup() override
    {
        view()->setMinimumWidth(std::min(view()->sizeHintForColumn(0) + 32, 700));
        QComboBox::showPopup();
    }

protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
    void keyPressEvent(QKeyEvent* event) override
    {
        if (QList<int>{Qt::Key_Space, Qt::Key_Down, Qt::Key_Up, Qt::Key_Return}.contains(event->key()))
            showPopup();
        else
            event->ignore();
    }
    void paintEvent(QPaintEvent*) override
    {
        QStyleOptionComboBox option;
        initStyleOption(&option);
        QStylePainter painter(this);
        painter.drawComplexControl(QStyle::CC_ComboBox, option);
        const QRect iconBox(10, (height() - 16) / 2, 16, 16);
        if (const auto color = ContextColor(currentData(colorRole).toInt()); color != ContextColor::None)
            paintSwatch(painter, iconBox, color);
        else
            paintIcon(painter, iconBox, m_icon, colors().muted);
        const QRect box = rect().adjusted(34, 0, -28, 0);
        const QString text = currentIndex() < 0 ? placeholderText() : currentText();
        painter.setPen(isEnabled() && currentIndex() >= 0 ? colors().text : colors().muted);
        painter.drawText(box, Qt::AlignVCenter, fontMetrics().elidedText(text, Qt::ElideMiddle, box.width()));
    }

private:
    QString m_icon;
};

/// A check box that takes effect at once, drawn as a sliding switch.
class Switch : public QCheckBox {
public:
    explicit Switch(const QString& text)
        : QCheckBox(text)
    {
        setFont(fontOf(TextStyle::Strong));
        setFocusPolicy(Qt::TabFocus);
        setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    }

    QSize sizeHint() const override
    {
        return {trackWidth + space::medium + fontMetrics().horizontalAdvance(text()), 32};
    }
    QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    bool hitButton(const QPoint& position) const override { return rect().contains(position); }
    void paintEvent(QPaintEvent*) override
    {
        const QRectF track(2, (height() - 18) / 2.0, trackWidth, 18);
        const QColor fill = isChecked() ? colors().accent : colors().faint;
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(hasFocus() ? QPen(colors().text, 1.5) : QPen(Qt::NoPen));
        painter.setBrush(isEnabled() ? fill : washed(fill, 0.6));
        painter.drawRoundedRect(track, 9, 9);
        painter.setPen(Qt::NoPen);
        painter.setBrush(colors().surface);
        painter.drawEllipse(QPointF(isChecked() ? track.right() - 9 : track.left() + 9, track.center().y()), 6.5, 6.5);
        painter.setPen(isChecked() ? colors().text : colors().muted);
        painter.drawText(rect(), Qt::AlignRight | Qt::AlignVCenter, text());
    }

private:
    static constexpr int trackWidth = 32;
};

QWidget* makeBrand(MenuBar* menus)
{
    auto* brand = new QWidget;
    auto* mark = new QLabel;
    mark->setPixmap(QIcon(u":/icons/tidewatch.svg"_s).pixmap(QSize(24, 24), brand->devicePixelRatioF()));
    auto* line = hbox({mark, {menus, 1}}, space::small, brand);
    line->setContentsMargins(7, 0, 0, 0);
    brand->setFixedWidth(SideBar::fixedWidth + space::tight); // the pickers start where the page's content does
    return brand;
}

std::pair<Tone, QString> freshnessOf(const Connection& connection)
{
    if (connection.playback && connection.phase == Connection::Phase::Live)
        return {Tone::Info, connection.playback->title()};
    if (connection.playback && connection.phase == Connection::Phase::Connecting)
        return {Tone::Busy, u"Opening"_s};
    switch (connection.phase) {
    case Connection::Phase::Connecting: return {Tone::Busy, u"Connecting"_s};
    case Connection::Phase::Loading: return {Tone::Busy, u"Loading"_s};
    case Connection::Phase::Live: return {Tone::Good, u"Live"_s};
    case Connection::Phase::Stale: return {Tone::Warning, u"Stale"_s};
    case Connection::Phase::Failed: break;
    }
    return {Tone::Critical, u"Not connected"_s};
}

} // namespace

TopBar::TopBar()
    : m_menus(new MenuBar)
    , m_contextHolder(new QWidget)
    , m_pickers(new QWidget)
    , m_contexts(new Picker("contexts", u"Context"_s, u"server"_s))
    , m_namespaces(new Picker("namespaces", u"Namespace"_s, u"layers"_s))
    , m_filter(new QLineEdit)
    , m_insecure(new Badge(Tone::Warning, u"Insecure"_s))
    , m_freshGlyph(new Glyph)
    , m_freshness((new Label({}, TextStyle::Strong))->oneLine())
    , m_lastContact((new Label({}, TextStyle::Body, Ink::Muted))->oneLine())
    , m_readOnly(new Switch(u"Read-only"_s))
{
    setObjectName("topBar");
    Button* kubeconfig = Button::withIcon(u"folder"_s, u"Open another kubeconfig (Ctrl+O)"_s);
    m_contexts->setPlaceholderText(u"No context"_s);
    m_filter->setObjectName("filter");
    m_filter->setAccessibleName(u"Filter"_s);
    m_filter->setPlaceholderText(u"Press / to filter"_s);
    m_filter->addAction(themedIcon(u"search"_s), QLineEdit::LeadingPosition);
    m_filter->setMinimumWidth(120);
    m_filter->setMaximumWidth(260);
    m_insecure->setToolTip(
        plainToolTip(u"The server's certificate is not checked, so anyone on the way can pose as it."_s));
    m_readOnly->setObjectName("readOnly");

    hbox({m_contexts}, 0, m_contextHolder);
    hbox({m_namespaces, kubeconfig}, space::small, m_pickers);
    auto* line
        = hbox({makeBrand(m_menus), m_contextHolder, m_pickers, {m_filter, 4}, BoxItem::filler()}, space::small, this);
    line->setContentsMargins(space::small, 9, space::page, 9);
    for (QWidget* part : QWidgetList{m_insecure, m_freshGlyph, m_freshness, m_lastContact})
        line->addWidget(part);
    line->addSpacing(space::medium);
    line->addWidget(asWidget(hbox({m_readOnly}, 0)));

    connect(kubeconfig, &Button::clicked, this, &TopBar::kubeconfigWanted);
    connect(m_contexts, &QComboBox::activated, this, &TopBar::pickContext);
    connect(m_filter, &QLineEdit::textChanged, this, [this](const QString& text) {
        m_filter->setProperty("filtering", !text.trimmed().isEmpty());
        m_filter->style()->polish(m_filter);
    });
    connect(m_namespaces, &QComboBox::activated, this, &TopBar::pickNamespace);
    connect(m_readOnly, &QCheckBox::clicked, this, &TopBar::readOnlyChosen);
    auto* clock = new QTimer(this);
    clock->callOnTimeout(this, &TopBar::showFreshness);
    clock->start(1s);
    fillNamespaces();
}

void TopBar::setContexts(const QStringList& names, const QString& current, const ContextMarks& marks)
{
    m_context = current;
    m_color = marks.value(current).color;
    update();
    if (m_contexts->view()->isVisible())
        return;
    m_contexts->clear();
    for (const QString& name : names) {
        m_contexts->addItem(swatchIcon(marks.value(name).color), printable(name), name);
        m_contexts->setItemData(m_contexts->count() - 1, int(marks.value(name).color), colorRole);
    }
    m_contexts->addItem(themedIcon(u"fleet"_s), u"Choose contexts…"_s);
    m_contexts->setCurrentIndex(int(names.indexOf(current)));
    m_contexts->setEnabled(!names.isEmpty());
    m_contexts->updateGeometry();
    m_namespaces->setEnabled(names.contains(current));
}

void TopBar::pickContext(int index)
{
    const QVariant name = m_contexts->itemData(index);
    m_contexts->setCurrentIndex(m_contexts->findData(m_context));
    if (name.isValid())
        emit contextChosen(name.toString());
    else
        emit pickerWanted();
}

void TopBar::paintEvent(QPaintEvent* event)
{
    QFrame::paintEvent(event);
    constexpr int stripe = 3;
    QPainter(this).fillRect(0, height() - stripe, width(), stripe, colorOf(m_color));
}

void TopBar::setNamespaces(const QStringList& names, const QStringList& scope)
{
    if ((names == m_namespaceNames && scope == m_scope) || m_namespaces->view()->isVisible())
        return;
    m_namespaceNames = names;
    m_scope = scope;
    fillNamespaces();
}

void TopBar::fillNamespaces()
{
    m_namespaces->clear();
    m_namespaces->addItem(u"All namespaces"_s, QStringList());
    m_namespaces->addItem(u"Type names…"_s);
    if (m_scope.size() > 1 || (m_scope.size() == 1 && !m_namespaceNames.contains(m_scope.first())))
        m_namespaces->addItem(printable(m_scope.join(", ")), m_scope);
    for (const QString& name : std::as_const(m_namespaceNames))
        m_namespaces->addItem(printable(name), QStringList{name});
    m_namespaces->setCurrentIndex(m_namespaces->findData(m_scope));
    m_namespaces->updateGeometry();
}

void TopBar::pickNamespace(int index)
{
    const QVariant names = m_namespaces->itemData(index);
    m_namespaces->setCurrentIndex(m_namespaces->findData(m_scope));
    if (!names.isValid())
        askForNamespaces();
    else if (names.toStringList() != m_scope)
        emit namespacesChosen(names.toStringList());
}

// For several at once, and for a user who may not list namespaces.
void TopBar::askForNamespaces()
{
    auto* dialog = new QInputDialog(window());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(u"Namespaces"_s);
    dialog->setLabelText(u"The namespaces to watch, with commas between them:"_s);
    dialog->setTextValue(m_scope.join(", "));
    dialog->findChild<QLineEdit*>()->setValidator(
        new QRegularExpressionValidator(QRegularExpression(u"[a-z0-9, -]*"_s), dialog));
    connect(dialog, &QInputDialog::textValueSelected, this, [this](QString text) {
        QStringList names = text.replace(u',', u' ').split(u' ', Qt::SkipEmptyParts);
        names.removeDuplicates();
        emit namespacesChosen(names);
    });
    dialog->open();
}

void TopBar::setFixRunning(bool running, bool severalOpen)
{
    const auto hold = [](QWidget* control, bool held) {
        control->setEnabled(!held);
        control->setToolTip(held ? plainToolTip(u"This stays as it is while a fix runs. Cancel the fix first."_s)
                                 : QString());
    };
    hold(m_contextHolder, running && !severalOpen);
    hold(m_pickers, running);
    // Read-only mode would also bar the fix from taking back its helper pod or its restart request.
    hold(m_readOnly->parentWidget(), running);
}

void TopBar::setConnection(const Connection& connection)
{
    m_connection = connection;
    m_insecure->setVisible(connection.insecure);
    m_contexts->setToolTip(plainToolTip(
        QStringList{connection.context, connection.server, connection.serverVersion}.join(u'\n').trimmed()));
    showFreshness();
}

void TopBar::showFreshness()
{
    const auto [tone, word] = freshnessOf(m_connection);
    m_freshGlyph->setTone(tone);
    m_freshness->setText(word);
    QString text;
    if (m_connection.lastContact && m_connection.phase != Connection::Phase::Failed) {
        const Duration age = localNow() - *m_connection.lastContact;
        text = age < 5s ? u"last contact just now"_s : u"last contact %1 ago"_s.arg(describeDuration(age));
    }
    if (m_connection.playback && m_connection.phase == Connection::Phase::Live)
        text = formatTime(m_connection.playback->position);
    m_lastContact->showText(text);
    // As wide as its usual text, so that the bar does not shift with each second.
    m_lastContact->setMinimumWidth(m_lastContact->fontMetrics().horizontalAdvance(u"last contact just now "_s));
}

void TopBar::toggleReadOnly()
{
    m_readOnly->click();
}

bool TopBar::canToggleReadOnly() const
{
    return m_readOnly->isEnabled();
}

void TopBar::setReadOnly(bool readOnly, const QString& whyLocked)
{
    m_readOnly->setChecked(readOnly);
    m_readOnly->setEnabled(whyLocked.isEmpty());
    m_readOnly->setToolTip(plainToolTip(
        whyLocked.isEmpty() ? u"While this is on, Tidewatch sends no write to any context, not even as a dry run."_s
                            : whyLocked));
}

} // namespace tidewatch
