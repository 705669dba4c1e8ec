#include "ui/clusters/log_view.h"

#include "core/base/text.h"
#include "core/mirror/records/pod.h"
#include "core/session/session.h"
#include "ui/widgets/button.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/layout.h"

#include <QButtonGroup>
#include <QComboBox>
#include <QLineEdit>
#include <QListView>
#include <QPlainTextEdit>
#include <QScrollBar>

#include <algorithm>

namespace tidewatch {
namespace {

QList<QTextEdit::ExtraSelection> marksOf(const QString& word, QTextDocument& document)
{
    constexpr qsizetype mostMarks = 2000;
    QList<QTextEdit::ExtraSelection> marks;
    QTextCharFormat marked;
    marked.setBackground(washed(fillOf(Tone::Warning), 0.4));
    for (QTextCursor found = document.find(word); !found.isNull() && marks.size() < mostMarks;
         found = document.find(word, found))
        marks.append({found, marked});
    return marks;
}

QString describeAnswer(const Answer<PodLog>& answer)
{
    if (answer.isPending())
        return u"Reading the log…"_s;
    if (answer.state == Coverage::State::Forbidden)
        return u"You may not read this log. That takes the right to get pods/log."_s;
    if (answer.error)
        return (answer ? u"These lines may be out of date: "_s : u"The log could not be read: "_s)
            + answer.error->detail;
    return answer && answer->lines.isEmpty() ? u"The log is empty."_s : QString();
}

} // namespace

LogOf likelyLogOf(const Snapshot& snapshot, const ObjectRef& pod)
{
    LogOf log{pod};
    const Pod* record = snapshot.find<Pod>(pod);
    if (!record)
        return log;
    // Sidecars often come first. The main container is usually named in the pod's name.
    for (const Container& container : record->containers) {
        if (container.role == Container::Role::Main
            && (log.container.isEmpty() || pod.name.contains(u'-' + container.name + u'-')))
            log.container = container.name;
    }
    log.previous = !record->ready && record->restarts > 0;
    return log;
}

LogView::LogView(PageHost& host)
    : m_host(host)
    , m_container(new QComboBox)
    , m_previous(new Button("previousLog", u"Previous"_s, Button::Role::Quiet))
    , m_current(new Button("currentLog", u"Current"_s, Button::Role::Quiet))
    , m_search(new QLineEdit)
    , m_matches((new Label({}, TextStyle::Small, Ink::Muted))->oneLine())
    , m_status(new Label({}, TextStyle::Body, Ink::Muted))
    , m_text(new QPlainTextEdit)
{
    m_container->setObjectName("container");
    m_container->setAccessibleName(u"Container"_s);
    m_container->setView(new QListView);
    m_container->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_container->setMaximumWidth(150);
    m_previous->setToolTip(u"The container's run before this one, which shows why it ended"_s);
    auto* runs = new QButtonGroup(this);
    for (Button* run : {m_previous, m_current}) {
        run->setCheckable(true);
        runs->addButton(run);
    }
    m_search->setObjectName("searchLog");
    m_search->setAccessibleName(u"Search the log"_s);
    m_search->setPlaceholderText(u"Search"_s);
    m_search->addAction(themedIcon(u"search"_s), QLineEdit::LeadingPosition);
    m_text->setObjectName("log");
    m_text->setAccessibleName(u"Log"_s);
    m_text->setReadOnly(true);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    m_text->setFont(fontOf(TextStyle::Code));
    m_text->setWordWrapMode(QTextOption::WrapAnywhere);
    m_text->setMinimumHeight(40);
    m_status->hide();

    auto* tools = hbox({m_container, m_previous, m_current, {m_search, 1}, m_matches}, space::tight);
    auto* lines = vbox({tools, m_status, {m_text, 1}}, space::small, this);
    lines->setContentsMargins(space::medium, space::small, space::medium, space::medium);

    connect(m_container, &QComboBox::activated, this, &LogView::ask);
    connect(runs, &QButtonGroup::buttonClicked, this, &LogView::ask);
    connect(m_search, &QLineEdit::textChanged, this, &LogView::showLines);
}

void LogView::present(const LogOf& first)
{
    if (first.pod == m_pod && m_session == m_host.session())
        return showAnswer();
    m_pod = first.pod;
    m_session = m_host.session();
    m_container->clear();
    if (const Pod* pod = m_host.state().snapshot.find<Pod>(m_pod)) {
        for (const Container& container : pod->containers)
            m_container->addItem(printable(container.name), container.name);
    }
    m_container->setCurrentIndex(std::max(0, m_container->findData(first.container)));
    m_container->setVisible(m_container->count() > 1);
    (first.previous ? m_previous : m_current)->setChecked(true);
    ask();
}

LogOf LogView::chosen() const
{
    return {m_pod, m_container->currentData().toString(), m_previous->isChecked()};
}

void LogView::showEvent(QShowEvent* event)
{
    QWidget::showEvent(event);
    ask();
}

void LogView::hideEvent(QHideEvent* event)
{
    QWidget::hideEvent(event);
    m_asking.reset();
}

void LogView::ask()
{
    m_asking = std::make_unique<QObject>();
    m_lines.clear();
    showLines();
    if (Session* session = m_host.session(); session && session == m_session && isVisible() && !m_pod.name.isEmpty())
        session->ask(m_asking.get(), {chosen().question()});
    showAnswer();
}

void LogView::showAnswer()
{
    if (!isVisible() || m_pod.name.isEmpty())
        return;
    const Answer<PodLog> answer = chosen().in(m_host.state().snapshot);
    m_status->showText(describeAnswer(answer));
    const QStringList lines = answer ? answer->lines : QStringList();
    if (std::exchange(m_lines, lines) != lines)
        showLines();
}

void LogView::showLines()
{
    const QString word = m_search->text().trimmed();
    QStringList shown = m_lines;
    std::ranges::transform(shown, shown.begin(), printable);
    shown = shown.filter(word, Qt::CaseInsensitive);
    const QString all = counted(m_lines.size(), u"line"_s);
    m_matches->setText(m_lines.isEmpty()    ? QString()
                           : word.isEmpty() ? u"last "_s + all
                                            : u"%1 of %2"_s.arg(shown.size()).arg(all));

    // It follows the end, unless the user has scrolled away from that.
    QScrollBar* scroll = m_text->verticalScrollBar();
    const std::optional<int> kept = scroll->value() < scroll->maximum() ? std::optional(scroll->value()) : std::nullopt;
    m_text->setPlainText(shown.join(u'\n'));
    m_text->setExtraSelections(marksOf(word, *m_text->document()));
    m_text->moveCursor(QTextCursor::End);
    scroll->setValue(kept.value_or(scroll->maximum()));
}

} // namespace tidewatch
