"""The repositories on which causes and changes are learned and measured, each at a fixed commit."""

# Their developers name a bug's cause in the fix's message. The weights of causes and of changes are learned here.
NAMING = {
    "iproute2/iproute2": "ee2a4a86625688d8c2b468ec15d7ae35a4f5717f",
    "linux-rdma/rdma-core": "691953d8d502f54088f776c5ba2aeed0a5ac945d",
    "axboe/fio": "f5344384f7c7b6e9e6aa9336e476e8f6eb54dd3a",
    "checkpoint-restore/criu": "2cf8f13ca1f11a0491977e438b262e646137256c",
    "OP-TEE/optee_os": "d5001fe0af66a4c059dc6816a7be08d7fb83ff1a",
    "opencontainers/runc": "76d9cf5da5683ff449ae967db58fa8c5927ca54b",
    "swaywm/wlroots": "0855cdacb2eeeff35849e2e9c4db0aa996d78d10",
    "NetworkManager/NetworkManager": "355bc902994f8f616bc80dcb451455f7aeb6b809",
}
# Other languages and habits, for the weights of changes.
VARIED = {
    "caddyserver/caddy": "0cf03d32f7d99cf160d5375e8a40fbe3d910d515",
    "celery/celery": "5dc781f0bd5f36186bfcc74e0a4f9f654452c69b",
    "clap-rs/clap": "6982fb1c98c7247e38a6d4f04191b94e30497e7b",
    "eslint/eslint": "c27bc926e496985eb7911c09eb60914b2e4b5d0f",
    "libuv/libuv": "6179e7af87413396d5853a1c3722c8b5749336c8",
    "puma/puma": "ff2e2126ee2f0f97e21c57ce1967afde1b6f05a1",
    "scrapy/scrapy": "11079cb1c85b9e75a39a7269943c69d1a975d485",
    "square/okhttp": "1682d9bac8c03dffde2969b0b74d47649d0dbb52",
    "FasterXML/jackson-databind": "3ff375f6cafa9696f43c5ba6f1d607cbd4ea20da",
}
# It played no part in making the tracing, and its misses have not been looked at. Keep it so.
FRESH = {"FRRouting/frr": "fbfc8222da75dff28696b0d17f257cdf0808ba21"}
# These name causes too. No weight is learned from them.
NAMING_HELD_OUT = {
    "openvswitch/ovs": "d6a632a9b16e5dca2e51eefded3a545e68ea6ba3",
    "libcamera-org/libcamera": "94d17442094d30f81c5af73325186e376146ab10",
    "mpv-player/mpv": "b955aa28f3dc93dc6b21485a0d5b7feb8e6dc10f",
    "strongswan/strongswan": "3b902ea59b86a8ac097e27a34db85feb877a00f9",
}
