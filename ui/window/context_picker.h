#pragma once

#include "core/preferences/context_marks.h"

#include <QDialog>

class QCheckBox;
class QComboBox;

namespace tidewatch {

class Button;

/// Which contexts to open, and the colour and the read-only mark of each. It connects to none.
class ContextPicker : public QDialog {
public:
    ContextPicker(const QStringList& names, const QStringList& open, const Result<ContextMarks>& marks,
                  QWidget* parent);

    QStringList chosen() const;
    ContextMarks changedMarks() const;

private:
    struct Line {
        QString name;
        ContextMark before;
        QWidget* whole;
        QCheckBox* open;
        QComboBox* color;
        QCheckBox* readOnly;
    };

    QWidget* makeLine(const QString& name, bool open, const Result<ContextMarks>& marks);
    QWidget* makeSearch();
    void showCount();

    QList<Line> m_lines;
    Button* m_apply;
};

} // namespace tidewatch
