#include "ui/window/jump_dialog.h"

#include "core/base/text.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/layout.h"

#include <QKeyEvent>
#include <QLineEdit>
#include <QListWidget>
#include <QPainter>
#include <QStyledItemDelegate>

#include <algorithm>

namespace tidewatch {
namespace {

constexpr qsizetype mostJumpsShown = 100;
constexpr int jumpAvailableRole = Qt::UserRole + 1;
constexpr int jumpNoteRole = Qt::AccessibleDescriptionRole;

class JumpDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex&) const override { return {0, 32}; }
    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        painter->save();
        if (option.state & QStyle::State_Selected) {
            painter->fillRect(option.rect, colors().selection);
            painter->fillRect(QRect(option.rect.topLeft(), QSize(3, option.rect.height())), colors().accent);
        }
        QRect box = option.rect.adjusted(space::medium, 0, -space::medium, 0);
        const auto draw = [&](const QString& text, int width, Qt::Alignment side) {
            const QString shown = painter->fontMetrics().elidedText(text, Qt::ElideMiddle, width);
            painter->drawText(box, int(side | Qt::AlignVCenter), shown);
            return painter->fontMetrics().horizontalAdvance(shown);
        };
        painter->setFont(fontOf(TextStyle::Strong));
        painter->setPen(index.data(jumpAvailableRole).toBool() ? colors().text : colors().muted);
        const int used = draw(index.data().toString(), box.width() * 3 / 5, Qt::AlignLeft);
        painter->setFont(fontOf(TextStyle::Small));
        painter->setPen(colors().muted);
        draw(index.data(jumpNoteRole).toString(), box.width() - used - space::large, Qt::AlignRight);
        painter->restore();
    }
};

/// Lower is better: the whole title, its start, a part of it, or only the note. Empty unless every word is there.
std::optional<int> rankOfJump(const Jump& jump, const QStringList& words)
{
    int rank = 3;
    for (const QString& word : words) {
        const qsizetype place = jump.title.indexOf(word, 0, Qt::CaseInsensitive);
        if (place >= 0)
            rank = std::min(rank, place > 0 ? 2 : word.size() < jump.title.size() ? 1 : 0);
        else if (!jump.note.contains(word, Qt::CaseInsensitive))
            return std::nullopt;
    }
    return jump.available ? rank : rank + 4;
}

} // namespace

JumpDialog::JumpDialog(QList<Jump> jumps, QWidget* parent)
    : QDialog(parent)
    , m_jumps(std::move(jumps))
    , m_words(new QLineEdit)
    , m_list(new QListWidget)
    , m_hint((new Label({}, TextStyle::Small, Ink::Muted))->oneLine())
{
    setWindowTitle(u"Jump to"_s);
    setAttribute(Qt::WA_DeleteOnClose);
    m_words->setObjectName("jump");
    m_words->setAccessibleName(u"Jump to"_s);
    m_words->setPlaceholderText(u"A cluster, node, Service, PVC, pod, context or command"_s);
    m_words->addAction(themedIcon(u"search"_s), QLineEdit::LeadingPosition);
    m_list->setObjectName("jumps");
    m_list->setAccessibleName(u"Matches"_s);
    m_list->setFocusPolicy(Qt::NoFocus);
    m_list->setItemDelegate(new JumpDelegate(m_list));

    auto* lines = vbox({m_words, {m_list, 1}, m_hint}, space::small, this);
    lines->setContentsMargins(space::medium, space::medium, space::medium, space::medium);
    connect(m_words, &QLineEdit::textChanged, this, &JumpDialog::search);
    connect(m_list, &QListWidget::clicked, this, &JumpDialog::takeCurrent);
    resize(680, 440);
    search({});
}

void JumpDialog::search(const QString& text)
{
    // "shop/db" is how objects are named everywhere else.
    const QStringList words = QString(text).replace(u'/', u' ').split(u' ', Qt::SkipEmptyParts);
    QList<std::pair<int, qsizetype>> matches;
    for (qsizetype place = 0; place < m_jumps.size(); ++place) {
        if (const std::optional<int> rank = rankOfJump(m_jumps[place], words))
            matches.append({*rank, place});
    }
    std::ranges::sort(matches);

    m_list->clear();
    for (const auto& [rank, place] : matches.mid(0, mostJumpsShown)) {
        auto* item = new QListWidgetItem(printable(m_jumps[place].title), m_list);
        item->setData(jumpNoteRole, m_jumps[place].available ? printable(m_jumps[place].note) : u"Not available now"_s);
        item->setData(jumpAvailableRole, m_jumps[place].available);
        item->setData(Qt::UserRole, place);
    }
    m_list->setCurrentRow(0);
    if (matches.isEmpty())
        m_hint->setText(u"Nothing in the open contexts has that name."_s);
    else if (matches.size() > mostJumpsShown)
        m_hint->setText(
            u"The first %1 of %2. Type more to narrow them down."_s.arg(mostJumpsShown).arg(matches.size()));
    else
        m_hint->setText(u"Up and Down choose, Enter goes there, Esc closes."_s);
}

void JumpDialog::keyPressEvent(QKeyEvent* event)
{
    const QMap<int, int> steps{{Qt::Key_Up, -1}, {Qt::Key_Down, 1}, {Qt::Key_PageUp, -10}, {Qt::Key_PageDown, 10}};
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        takeCurrent();
    else if (steps.contains(event->key()) && m_list->count() > 0)
        m_list->setCurrentRow(std::clamp(m_list->currentRow() + steps[event->key()], 0, m_list->count() - 1));
    else
        QDialog::keyPressEvent(event);
}

void JumpDialog::takeCurrent()
{
    if (const QListWidgetItem* item = m_list->currentItem(); item && item->data(jumpAvailableRole).toBool()) {
        const std::function<void()> go = m_jumps[item->data(Qt::UserRole).toInt()].go;
        accept();
        go();
    }
}

} // namespace tidewatch
