#pragma once

#include "core/mirror/records/volume.h"

namespace tidewatch {

struct StorageClass : Object {
    static constexpr Kind kind = Kind::StorageClass;

    QString provisioner;
    bool allowsExpansion = false;
    bool waitsForConsumer = false;
    bool isDefault = false;

    static std::shared_ptr<Object> decode(const JsonView& json);
};

struct VolumeAttachment : Object {
    static constexpr Kind kind = Kind::VolumeAttachment;

    QString volumeName;
    QString node;
    bool attached = false;

    QList<IndexKey> indexKeys() const override;
    static std::shared_ptr<Object> decode(const JsonView& json);
};

struct VolumeSnapshot : Object {
    static constexpr Kind kind = Kind::VolumeSnapshot;

    QString claimName;
    bool readyToUse = false;
    QString error;

    static std::shared_ptr<Object> decode(const JsonView& json);
};

struct VolumeSnapshotClass : Object {
    static constexpr Kind kind = Kind::VolumeSnapshotClass;

    QString driver;
    bool isDefault = false;

    static std::shared_ptr<Object> decode(const JsonView& json);
};

} // namespace tidewatch
