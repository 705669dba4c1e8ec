#include "ui/widgets/code_box.h"

#include "core/base/secrets.h"
#include "ui/widgets/button.h"
#include "ui/widgets/layout.h"

#include <QAbstractTextDocumentLayout>
#include <QTextEdit>
#include <QtMath>

namespace tidewatch {

CodeBox::CodeBox(const QString& text, int mostLines)
    : m_view(new QTextEdit)
{
    constexpr int margin = 7;
    setProperty("part", "well");
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);

    m_view->setReadOnly(true);
    m_view->setFont(fontOf(TextStyle::Code));
    m_view->setAccessibleName(u"Exact text"_s);
    m_view->setFocusPolicy(Qt::StrongFocus);
    m_view->document()->setDocumentMargin(margin);
    const int lineHeight = m_view->fontMetrics().lineSpacing() + 1;
    m_view->setFixedHeight(lineHeight + 2 * margin);
    connect(m_view->document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
            [this, tallest = mostLines * lineHeight + 2 * margin](const QSizeF& size) {
                m_view->setVerticalScrollBarPolicy(size.height() > tallest ? Qt::ScrollBarAsNeeded
                                                                           : Qt::ScrollBarAlwaysOff);
                m_view->setFixedHeight(std::min(qCeil(size.height()), tallest));
            });

    Button* copy = Button::withIcon(u"copy"_s, u"Copy"_s)->copying([this] { return masked(m_text); });
    copy->setObjectName("copy");

    auto* box = hbox({{m_view, 1}, {copy, 0, Qt::AlignTop}}, 0, this);
    box->setContentsMargins(space::tight, 2, 2, 2);
    setText(text);
}

void CodeBox::setText(const QString& text)
{
    if (text == m_text)
        return;
    m_text = text;
    m_view->setPlainText(printableLines(text.endsWith(u'\n') ? text.chopped(1) : text));
}

} // namespace tidewatch
