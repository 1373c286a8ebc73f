"""The paper's audio encoder: layer pool5 of musicnn's MSD_vgg."""
