#pragma once

#include "core/mirror/records/volume.h"

namespace tidewatch {

struct StorageClass : Object {
    static constexpr Kind kind = Kind::of<StorageClass>();

    QString provisioner;
    bool allowsExpansion = false;
    bool waitsForConsumer = false;
    bool isDefault = false;

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

struct VolumeAttachment : Object {
    static constexpr Kind kind = Kind::of<VolumeAttachment>();

    QString volumeName;
    QString node;
    bool attached = false;

    QList<IndexKey> indexKeys() const override;
    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

struct VolumeSnapshot : Object {
    static constexpr Kind kind = Kind::of<VolumeSnapshot>();

    QString claimName;
    bool readyToUse = false;
    QString error;

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

struct VolumeSnapshotClass : Object {
    static constexpr Kind kind = Kind::of<VolumeSnapshotClass>();

    QString driver;
    bool isDefault = false;

    static KindInfo describe();
    static std::shared_ptr<Object> decode(const JsonView& json);
};

} // namespace tidewatch
