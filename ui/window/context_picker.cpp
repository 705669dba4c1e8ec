#include "ui/window/context_picker.h"

#include "core/base/text.h"
#include "ui/widgets/button.h"
#include "ui/widgets/context_color.h"
#include "ui/widgets/layout.h"
#include "ui/widgets/notice.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QListView>
#include <QScrollArea>
#include <QWheelEvent>

namespace tidewatch {
namespace {

constexpr int pickerLineHeight = 38;
constexpr qsizetype mostLinesInSight = 8;

class ColorBox : public QComboBox {
public:
    explicit ColorBox(ContextColor current)
    {
        setView(new QListView);
        setFocusPolicy(Qt::StrongFocus);
        setFixedWidth(136);
        addItem(swatchIcon(ContextColor::None), u"No colour"_s);
        for (int color = int(ContextColor::Red); color <= int(ContextColor::Purple); ++color)
            addItem(swatchIcon(ContextColor(color)), capitalized(toString(ContextColor(color))));
        setCurrentIndex(int(current));
    }

protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

} // namespace

ContextPicker::ContextPicker(const QStringList& names, const QStringList& open, const Result<ContextMarks>& marks,
                             QWidget* parent)
    : QDialog(parent)
    , m_apply(new Button("apply", {}, Button::Role::Primary))
{
    setWindowTitle(u"Choose contexts"_s);
    auto* head = vbox();
    head->setContentsMargins(space::page, space::page, space::page, space::medium);
    head->addWidget(new Label(windowTitle(), TextStyle::Title));
    head->addWidget(new Label(u"Tidewatch connects only to those that you tick. A colour and a read-only mark are "
                              "remembered, and the mark also binds kubectl tidewatch."_s,
                              TextStyle::Body, Ink::Muted));
    if (!marks) {
        auto* problem = new Notice;
        head->addWidget(problem);
        problem->set(Tone::Warning, capitalized(marks.error().message()), marks.error().hint);
    }
    if (names.size() > mostLinesInSight)
        head->addWidget(makeSearch());

    auto* listLines = vbox(0);
    listLines->setContentsMargins(space::page, 0, space::page, space::medium);
    for (const QString& name : names)
        listLines->addWidget(makeLine(name, open.contains(name), marks));
    listLines->addStretch(1);
    QScrollArea* scroll = scrolling(asWidget(listLines));
    scroll->setFocusPolicy(Qt::NoFocus);

    auto* lines = vbox(0, this);
    lines->setContentsMargins(1, 1, 1, 1); // for the outline
    lines->addLayout(head);
    lines->addWidget(scroll, 1);
    lines->addWidget(dialogFooter(this, m_apply));
    showCount();
    const int listHeight = int(std::min(names.size(), mostLinesInSight + 1)) * pickerLineHeight;
    resize(720, (marks ? 180 : 270) + listHeight + (names.size() > mostLinesInSight ? pickerLineHeight : 0));
}

QWidget* ContextPicker::makeSearch()
{
    auto* search = new QLineEdit;
    search->setObjectName("findContext");
    search->setAccessibleName(u"Find a context"_s);
    search->setPlaceholderText(search->accessibleName());
    connect(search, &QLineEdit::textChanged, this, [this](const QString& text) {
        for (const Line& line : std::as_const(m_lines))
            line.whole->setVisible(line.name.contains(text.trimmed(), Qt::CaseInsensitive));
    });
    return search;
}

QWidget* ContextPicker::makeLine(const QString& name, bool open, const Result<ContextMarks>& marks)
{
    const ContextMark mark = marks ? marks->value(name) : ContextMark{.readOnly = true};
    const QString shortName = QFontMetrics(fontOf(TextStyle::Strong)).elidedText(printable(name), Qt::ElideMiddle, 370);
    const Line line{name,
                    mark,
                    new QWidget,
                    new QCheckBox(QString(shortName).replace(u'&', "&&")),
                    new ColorBox(mark.color),
                    new QCheckBox(u"Read-only"_s)};
    line.open->setObjectName("open:" + name);
    line.open->setAccessibleName(u"Open "_s + name);
    line.open->setToolTip(plainToolTip(name));
    line.open->setFont(fontOf(TextStyle::Strong));
    line.open->setChecked(open);
    line.color->setObjectName("color:" + name);
    line.color->setAccessibleName(u"Colour of "_s + name);
    line.color->setEnabled(bool(marks));
    line.readOnly->setObjectName("readOnly:" + name);
    line.readOnly->setAccessibleName(name + u" is read-only"_s);
    line.readOnly->setChecked(mark.readOnly);
    line.readOnly->setEnabled(bool(marks));
    connect(line.open, &QCheckBox::toggled, this, &ContextPicker::showCount);

    line.whole->setFixedHeight(pickerLineHeight);
    hbox({{line.open, 1}, line.color, line.readOnly}, space::large, line.whole);
    m_lines.append(line);
    return line.whole;
}

void ContextPicker::showCount()
{
    const qsizetype count = chosen().size();
    m_apply->setEnabled(count > 0);
    m_apply->setText(count == 0 ? u"Tick a context"_s : u"Open "_s + counted(count, u"context"_s));
}

QStringList ContextPicker::chosen() const
{
    QStringList names;
    for (const Line& line : m_lines) {
        if (line.open->isChecked())
            names.append(line.name);
    }
    return names;
}

ContextMarks ContextPicker::changedMarks() const
{
    ContextMarks marks;
    for (const Line& line : m_lines) {
        const ContextMark mark{line.readOnly->isChecked(), ContextColor(line.color->currentIndex())};
        if (mark != line.before)
            marks[line.name] = mark;
    }
    return marks;
}

} // namespace tidewatch
