"""Small annotation files, written from each format's specification."""

COCO = {
    "info": {"year": 2026},
    "licenses": [{"id": 2, "name": "CC0"}],
    "images": [
        {"id": 3, "file_name": "a.png", "width": 40, "height": 20, "license": 2},
        {"id": 5, "file_name": "b.png", "width": 40, "height": 20},
        {"id": 6, "file_name": "empty.png", "width": 40, "height": 20},
    ],
    "categories": [
        {"id": 1, "name": "cat", "supercategory": "animal"},
        {"id": 4, "name": "dog", "supercategory": None},
        {"id": 6, "name": "unused", "supercategory": ""},
    ],
    "annotations": [
        {
            "id": 7,
            "image_id": 3,
            "category_id": 1,
            "bbox": [1, 2, 10, 8],
            "area": 80,
            "iscrowd": 0,
            "segmentation": [],
            "attributes": {"occluded": False, "fur": "short", "rotation": 0.0},
        },
        {
            "id": 8,
            "image_id": 3,
            "category_id": 4,
            "bbox": [2.5, 1, 7.5, 8],
            "area": 30,
            "iscrowd": 0,
            "keypoints": [3, 3, 2],
            "segmentation": [[2.5, 1, 10, 1, 10, 9]],
            "attributes": {"occluded": True, "fur": "long"},
        },
        {
            "id": 9,
            "image_id": 5,
            "category_id": 4,
            "bbox": [0, 2, 1, 3],
            "area": 3,
            "iscrowd": 1,
            "segmentation": {"size": [20, 40], "counts": [2, 3, 795]},
            "attributes": None,
        },
    ],
}

CVAT = """<?xml version="1.0" encoding="utf-8"?>
<annotations><version>1.1</version>
<meta><task><name>street</name><mode>annotation</mode><labels>
  <label><name>car</name><color>#ff0000</color><attributes>
    <attribute><name>parked</name><input_type>checkbox</input_type>
      <default_value>false</default_value><values>false</values></attribute>
    <attribute><name>paint</name><input_type>select</input_type>
      <default_value>red</default_value><values>red
blue</values></attribute>
    <attribute><name>plate</name><input_type>text</input_type><values/></attribute>
  </attributes></label>
  <label><name>tree</name></label>
  <label><name>night</name><type>tag</type></label>
</labels></task></meta>
<image id="4" name="a.png" width="40" height="20">
  <box label="car" xtl="1.5" ytl="2" xbr="11.5" ybr="10" occluded="0" z_order="3">
    <attribute name="parked">false</attribute><attribute name="paint">blue</attribute>
    <attribute name="plate">AB 12</attribute></box>
  <polygon label="tree" points="1,1;5,1;3,7" occluded="0"/>
  <mask label="tree" rle="1, 2, 1" left="3" top="4" width="2" height="2" occluded="0"/>
  <tag label="night" source="manual"/>
</image></annotations>
"""

LABELME = {
    "version": "5.4.1",
    "flags": {"indoor": True, "night": False},
    "shapes": [
        {
            "label": "cat",
            "points": [[11, 10], [1, 2]],
            "group_id": 2,
            "description": "old",
            "shape_type": "rectangle",
            "flags": {"asleep": True, "collar": False},
        },
        {
            "label": "ball",
            "points": [[20, 10], [23, 14]],
            "group_id": None,
            "shape_type": "circle",
            "flags": {},
        },
    ],
    "imagePath": "a.png",
    "imageData": None,
    "imageHeight": 20,
    "imageWidth": 40,
    "camera": "left",
}
