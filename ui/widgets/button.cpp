#include "ui/widgets/button.h"

#include "core/base/names.h"
#include "core/base/text.h"
#include "ui/widgets/glyphs.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QStyleOptionButton>
#include <QStylePainter>
#include <QTimer>

namespace tidewatch {
namespace {

constexpr Named<Button::Role> buttonRoleNames[] = {{Button::Role::Normal, "normal"},
                                                   {Button::Role::Primary, "primary"},
                                                   {Button::Role::Danger, "danger"},
                                                   {Button::Role::Quiet, "quiet"},
                                                   {Button::Role::Link, "link"}};

} // namespace

Button::Button(const QString& text, Role role)
{
    setProperty("kind", nameIn(buttonRoleNames, role));
    setFont(fontOf(role == Role::Link ? TextStyle::Body : TextStyle::Strong));
    setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    setFocusPolicy(Qt::TabFocus);
    setAutoDefault(false);
    setText(text);
    if (role == Role::Link)
        setCursor(Qt::PointingHandCursor);
}

Button::Button(const QString& name, const QString& text, Role role)
    : Button(text, role)
{
    setObjectName(name);
}

Button* Button::withIcon(const QString& icon, const QString& purpose)
{
    auto* button = new Button({}, Role::Quiet);
    button->setIcon(themedIcon(icon));
    button->setIconSize({16, 16});
    button->setToolTip(plainToolTip(purpose));
    button->setAccessibleName(purpose);
    return button;
}

Button* Button::copying(const std::function<QString()>& text)
{
    setIcon(themedIcon(u"copy"_s));
    connect(this, &Button::clicked, this, [this, text] {
        QGuiApplication::clipboard()->setText(text());
        setIcon(themedIcon(u"check"_s));
        QTimer::singleShot(1500, this, [this] { setIcon(themedIcon(u"copy"_s)); });
    });
    return this;
}

void Button::setText(const QString& text)
{
    QPushButton::setText(printable(text).replace(u'&', u"&&"_s));
}

void Button::setRole(Role role)
{
    setProperty("kind", nameIn(buttonRoleNames, role));
    style()->unpolish(this);
    style()->polish(this);
    update();
}

QSize Button::minimumSizeHint() const
{
    return sizeHint().boundedTo({120, QWIDGETSIZE_MAX});
}

void Button::paintEvent(QPaintEvent*)
{
    QStyleOptionButton option;
    initStyleOption(&option);
    if (const int lacking = sizeHint().width() - width(); lacking > 0) {
        const int room = fontMetrics().horizontalAdvance(option.text) - lacking;
        option.text = fontMetrics().elidedText(option.text, Qt::ElideMiddle, room, Qt::TextShowMnemonic);
    }
    QStylePainter(this).drawControl(QStyle::CE_PushButton, option);
}

} // namespace tidewatch
