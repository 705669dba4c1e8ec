#pragma once

#include "ui/widgets/layout.h"

namespace tidewatch {

class CodeBox;

/// The manifest of a separate Service, to copy or save. Hidden while there is none.
class ManifestCard : public Card {
public:
    ManifestCard();

    void present(const QString& serviceName, const QString& manifest);

private:
    void chooseFile();
    void save(const QString& path, const QString& manifest);

    QString m_serviceName;
    CodeBox* m_manifest;
    Label* m_outcome;
};

} // namespace tidewatch
